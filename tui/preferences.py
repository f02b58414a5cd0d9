"""What the app remembers about the person at this computer, such as their name and theme."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def recall(name: str) -> str:
    try:
        return _file(name).read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return ""


def remember(name: str, value: str) -> None:
    # A home folder that cannot be written must not stop the work; the question is only asked again.
    with suppress(OSError):
        _file(name).parent.mkdir(parents=True, exist_ok=True)
        _file(name).write_text(value, encoding="utf-8")


def _file(name: str) -> Path:
    return user_data_path("repairlab") / name
