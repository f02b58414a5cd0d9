"""Small aligned tables on standard output."""

from collections.abc import Sequence

import click


def echo_table(header: Sequence[str] | None, rows: Sequence[Sequence[str | int]], title: str = "") -> None:
    """Numbers go to the right. With no rows nothing is printed, not even the title."""
    from rich.cells import cell_len

    if not rows:
        return
    if title:
        click.echo(f"\n{title}")
    lines = [[_text(cell) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padding = (" " * (width - cell_len(text)) for width, text in zip(widths, line, strict=True))
        cells = (
            pad + text if isinstance(sample, int) else text + pad
            for sample, text, pad in zip(rows[0], line, padding, strict=True)
        )
        click.echo(f"  {'  '.join(cells)}".rstrip())


def _text(cell: str | int) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    # Names come from other people's files, and must not reach the terminal as escape sequences.
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in cell)
