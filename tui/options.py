"""Arguments and options that several commands share."""

from pathlib import Path

import click
from click.shell_completion import CompletionItem

from repairlab.annotations.store.selection import Shard
from repairlab.engine.languages import Language


class LanguageType(click.ParamType[Language]):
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


class ShardType(click.ParamType[Shard]):
    name = "I/N"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Shard:
        index, _, count = value.partition("/")
        if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
            self.fail(f"{value!r} is not a shard; write I/N with I from 1 to N, such as 2/8", param, ctx)
        return Shard(int(index), int(count))


shard_option = click.option(
    "--shard", type=ShardType(), help="Do only part I of N (from 1), split by problem. `merge` joins the copies."
)
