"""Checks that the text of an input has the form that its problem's shape calls for."""

import json
from typing import Any

from repairlab.engine.problems import Shape, Signature


def read_input(signature: Signature, text: str) -> Any:
    """The input as JSON data, or as it is for standard input. Raises ValueError with what is wrong."""
    if signature.shape is Shape.STDIO:
        return text
    given = json.loads(text)
    if signature.shape is Shape.FUNCTION:
        count = len(signature.parameters)
        if not isinstance(given, list):
            raise ValueError("it is not an array of arguments")
        if count and len(given) != count:
            names = ", ".join(parameter.name for parameter in signature.parameters)
            raise ValueError(f"it has {len(given)} arguments, and {signature.name} takes {count} ({names})")
        return given
    match given:
        case [[_, *_] as names, [*calls]] if len(names) == len(calls):
            if all(isinstance(name, str) for name in names) and all(isinstance(call, list) for call in calls):
                return given
    raise ValueError("it is not an array of names followed by an array with the arguments of each")
