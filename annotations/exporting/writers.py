"""The file formats of an export."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, BinaryIO

from repairlab.annotations.exporting.columns import Kind, Layout
from repairlab.annotations.store.file import storable
from repairlab.engine.errors import RepairlabError

Row = Mapping[str, Any]
Warn = Callable[[str], None]

# Text that already looks guarded is guarded again, so that taking one apostrophe off always restores it.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_XLSX_CELL_LIMIT = 32_767
_XLSX_ROW_LIMIT = 1_048_576
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PARQUET_BATCH = 2_000


def _flat(layout: Layout, row: Row) -> list[Any]:
    """A row's values with nested ones as JSON text, and half surrogate pairs as escapes."""
    values = []
    for column in layout.columns:
        value = row[column.name]
        if column.kind is Kind.JSON and value is not None:
            value = json.dumps(value, ensure_ascii=False)
        values.append(storable(value) if isinstance(value, str) else value)
    return values


def write_jsonl(layout: Layout, rows: Iterable[Row], stream: BinaryIO, warn: Warn) -> None:
    for row in rows:
        stream.write(json.dumps(row).encode() + b"\n")


def write_csv(layout: Layout, rows: Iterable[Row], stream: BinaryIO, warn: Warn) -> None:
    text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(column.name for column in layout.columns)
        for row in rows:
            writer.writerow(f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in _flat(layout, row))
    finally:
        text.detach()


def write_xlsx(layout: Layout, rows: Iterable[Row], stream: BinaryIO, warn: Warn) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(layout.name)
    sheet.freeze_panes = "A2"
    sheet.append([column.name for column in layout.columns])
    cut = 0
    for count, row in enumerate(rows, start=2):
        if count > _XLSX_ROW_LIMIT:
            raise RepairlabError("There are more rows than a sheet holds. Use a filter, or CSV or Parquet.")
        cells = _flat(layout, row)
        for index, value in enumerate(cells):
            if isinstance(value, str):
                text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
                cut += len(text) > _XLSX_CELL_LIMIT
                cells[index] = WriteOnlyCell(sheet, text[:_XLSX_CELL_LIMIT])
                cells[index].data_type = "s"  # never a formula or an error value
        sheet.append(cells)
    workbook.save(stream)
    if cut:
        warn(f"{cut} cells were cut to Excel's {_XLSX_CELL_LIMIT:,} characters. The other formats keep them whole.")


def write_parquet(layout: Layout, rows: Iterable[Row], stream: BinaryIO, warn: Warn) -> None:
    import pyarrow
    import pyarrow.parquet

    types = {Kind.INTEGER: pyarrow.int64(), Kind.NUMBER: pyarrow.float64(), Kind.BOOLEAN: pyarrow.bool_()}
    schema = pyarrow.schema([(column.name, types.get(column.kind, pyarrow.string())) for column in layout.columns])
    flat = (_flat(layout, row) for row in rows)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(flat, _PARQUET_BATCH)):
            writer.write_table(pyarrow.table([list(column) for column in zip(*batch, strict=True)], schema=schema))


WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "xlsx": write_xlsx, "parquet": write_parquet}
