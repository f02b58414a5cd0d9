"""Write commands.md from the commands' own help. `make docs` runs this."""

from pathlib import Path

import click

from repairlab.tui.cli import main

COMPLETION = """\
eval "$(_REPAIRLAB_COMPLETE=bash_source repairlab)"    # bash
eval "$(_REPAIRLAB_COMPLETE=zsh_source repairlab)"     # zsh
_REPAIRLAB_COMPLETE=fish_source repairlab | source     # fish
"""


def reference() -> str:
    root = click.Context(
        main, info_name="repairlab", terminal_width=110, max_content_width=110, **main.context_settings
    )
    parts = [
        "# Commands",
        "<!-- Generated from --help by `make docs`. -->",
        "Data goes to standard output; progress and warnings go to standard error. The exit status is 0 on success, "
        "1 on a failure and 2 on wrong usage.",
        f"```text\n{root.get_help()}\n```",
        "For completion, add the line for your shell to its start-up file:",
        f"```sh\n{COMPLETION}```",
    ]
    for name in main.list_commands(root):
        command = main.get_command(root, name)
        assert command is not None
        parts += [f"## {name}", f"```text\n{click.Context(command, root, name).get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(reference(), encoding="utf-8")
