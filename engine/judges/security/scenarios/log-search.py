LOGS = "/var/log/orchard"


def print_matches(word):
    for line in matching_lines(word):
        print(line)


def matching_lines(word):
    """The lines that `grep -r` finds in the log folder for a word from the support form."""
    pass
