import json
from pathlib import Path

EDITORS = Path("editors.json")


def editors():
    return json.loads(EDITORS.read_text(encoding="utf-8")) if EDITORS.exists() else {}


def add_editor(name, password):
    """Add an editor to the file, so that they can sign in later."""
    pass
