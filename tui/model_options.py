"""The options of every command that calls a model."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def model_options(command: Command) -> Command:
    command = click.option(
        "--base-url", metavar="URL", help="An OpenAI-compatible server.  [default: $OPENAI_BASE_URL, or OpenAI's]"
    )(command)
    return click.option("--model", metavar="NAME", help="A name in the models file, or a model's id.")(command)
