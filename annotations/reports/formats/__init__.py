"""The formats of a report. Each is a module with `render(report)`, imported when it is asked for."""

import importlib

from repairlab.annotations.reports.tables import Report

FORMATS = {"text": "terminal", "json": "data", "md": "markdown", "html": "page", "latex": "latex"}
EXTENSIONS = {".txt": "text", ".json": "json", ".md": "md", ".html": "html", ".htm": "html", ".tex": "latex"}


def render(report: Report, format_name: str) -> str:
    text: str = importlib.import_module(f"{__name__}.{FORMATS[format_name]}").render(report)
    return text
