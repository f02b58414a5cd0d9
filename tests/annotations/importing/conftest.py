import json

import pytest

from repairlab.annotations.importing.importer import import_files
from repairlab.annotations.importing.interface import Options


@pytest.fixture
def bring(study, tmp_path):
    """Write a file (records become JSONL) and import it into `study`."""

    def write_and_import(content, name="input.jsonl", **options):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return import_files(study, [path], Options(**options))

    return write_and_import
