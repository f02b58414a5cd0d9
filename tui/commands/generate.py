"""`repairlab generate`."""

from pathlib import Path
from typing import Any

import click

from repairlab.tui.options import study_argument
from repairlab.tui.run_options import RunOptions, named, run_options


@click.command("generate")
@study_argument
@click.option("--run", metavar="NAME", required=True, callback=named, help="The run to start or carry on.")
@click.option(
    "--trials", type=click.IntRange(1), default=1, show_default=True, metavar="N", help="Answers to each problem."
)
@click.option(
    "--setting",
    type=click.Choice(["zero-shot", "one-irrelevant", "one-relevant"]),
    default="zero-shot",
    show_default=True,
    help="For API questions: show no worked example, one about another API, or one about the same API.",
)
@run_options("Ask in this language. May be repeated.  [default: Python, or the problem's own]")
def command(study_path: Path, run: str, trials: int, setting: str, **shared: Any) -> None:
    """Ask a model for first answers, and judge them.

    Each reply is saved as it arrives. The same command carries on where it stopped, and asks for no stored reply
    again. A run's model, parameters and templates cannot change; its problems, languages and trials can grow.

    The key is read from OPENAI_API_KEY, or from the variable that the models file names.
    """
    from repairlab.annotations import Study
    from repairlab.annotations.runs.generating import plan_generation
    from repairlab.engine.model.settings import choose_model
    from repairlab.tui.run_display import run_plans

    options = RunOptions(**shared)
    settings = choose_model(options.model, **options.parameters)
    if settings is None:
        raise click.UsageError("No model is set. Give --model NAME.")
    with Study(study_path) as study:
        plan = plan_generation(
            study, run, settings, options.scope, trials=trials, setting=setting, templates=options.templates
        )
        run_plans(study, [plan], options)
