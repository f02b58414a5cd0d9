"""Arguments and options that several commands share."""

from pathlib import Path

import click
from click.shell_completion import CompletionItem

from repairlab.engine.languages import Language


class LanguageType(click.ParamType):
    name = "language"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Language:
        try:
            return Language.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(language.value) for language in Language if language.startswith(incomplete)]


LANGUAGE = LanguageType()

study_argument = click.argument("study_path", metavar="STUDY", type=click.Path(path_type=Path))
