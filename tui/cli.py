"""The `repairlab` command. Each subcommand is the `command` of the module of its name in `commands/`."""

import importlib
import os
import pkgutil
import sys
from typing import Any

import click

from repairlab.engine.errors import RepairlabError
from repairlab.tui import commands


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A name that Python reserves, such as `import`, has a trailing underscore on disk.
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RepairlabError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            # The reader, such as `head`, has what it wanted. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


@click.group("repairlab", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="repairlab")
def main() -> None:
    """Study why generated code fails and what feedback repairs it.

    STUDY is the path of a SQLite file. Start with `repairlab demo`.
    """
    os.environ.setdefault("TEXTUAL_FPS", "200")  # At Textual's 60, a key can wait 16 ms for its frame to begin.
