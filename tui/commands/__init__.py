"""One module for each subcommand; `repairlab.tui.cli` finds them by name."""
