"""Opening the app on a study."""

import sys

import click

from repairlab.annotations import Study
from repairlab.annotations.labelling.hand_outs import hand_out_id
from repairlab.annotations.review.desk import assigned_annotators
from repairlab.engine.errors import RepairlabError
from repairlab.engine.model.settings import ModelSettings
from repairlab.tui.app import RepairlabApp
from repairlab.tui.preferences import recall, remember
from repairlab.tui.review.screen import ReviewScreen


def open_review(study: Study, annotator: str | None = None, model: ModelSettings | None = None) -> None:
    """Run the app until the user quits. With no `annotator`, the name is the one remembered, or is asked for."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise RepairlabError("The review screen needs a terminal. Over SSH, connect with `ssh -t`.")
    app = review_app(study, annotator, model)
    app.run()
    if app.failure:
        raise app.failure


def review_app(study: Study, annotator: str | None = None, model: ModelSettings | None = None) -> RepairlabApp:
    assigned = assigned_annotators(study)
    name = _name(study, " ".join((annotator or "").split()), assigned)
    greeting = ""
    if assigned and name not in assigned:
        greeting = f"Nothing is assigned to {name}, so this is the whole study. Assigned: {', '.join(assigned)}."
    return RepairlabApp(study, name, ReviewScreen(study, name, model, greeting))


def _name(study: Study, given: str, assigned: list[str]) -> str:
    if not given and len(assigned) == 1 and hand_out_id(study):
        return assigned[0]
    name = given or recall("annotator")
    while not name:
        name = " ".join(click.prompt("Your name, for your labels (asked only once)", err=True).split())
        remember("annotator", name)
    # A slip of letter case must not open the whole study to someone whose queue is blind.
    return name if name in assigned else next((each for each in assigned if each.casefold() == name.casefold()), name)
