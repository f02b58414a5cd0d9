"""The option of every command that runs generated code."""

import os

import click


def _opt_out(_context: click.Context, _parameter: click.Parameter, given: bool) -> None:
    if given:
        from repairlab.engine.sandbox.confinement import OPT_OUT

        os.environ[OPT_OUT] = "1"


unconfined_option = click.option(
    "--unconfined",
    is_flag=True,
    expose_value=False,
    callback=_opt_out,
    help="Where generated code cannot be confined, run it anyway, with your own rights. "
    "REPAIRLAB_UNCONFINED=1 does the same.",
)
