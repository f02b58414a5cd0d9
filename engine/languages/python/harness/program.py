"""Runs an answer as a whole program, on its real standard input and output."""

import atexit
import sys
from contextlib import suppress
from types import CodeType
from typing import Any

from .session import Session


def run_program(session: Session, code: CodeType, namespace: dict[str, Any]) -> None:
    errors: list[BaseException] = []
    stdout = sys.stdout
    if "threading" in session.request.code:  # a thread with a large stack is a common way to recurse deeply
        import threading

        threading.excepthook = lambda raised: errors.append(raised.exc_value or SystemExit())
    try:
        exec(code, namespace)
    except BaseException as error:  # noqa: BLE001 (whatever the answer raises is its result)
        errors.append(error)
    # The fork ends without Python's own shutdown, so do here the parts that programs count on.
    if threads := sys.modules.get("threading"):
        threads._shutdown()
    atexit._run_exitfuncs()
    for stream in (*namespace.values(), sys.stdout, stdout):
        if hasattr(type(stream), "flush"):
            with suppress(OSError, ValueError, TypeError):
                stream.flush()
    failures = [error for error in errors if not isinstance(error, SystemExit) or error.code not in (None, 0)]
    session.end(**(session.explain(failures[0]) if failures else {}))
