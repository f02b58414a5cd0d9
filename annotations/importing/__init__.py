"""Reading problems, attempts and labels from the files that people bring."""
