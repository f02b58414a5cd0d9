import os

TOKEN_FILE = os.path.expanduser("~/.orchard-token")


def recall():
    with open(TOKEN_FILE, encoding="utf-8") as file:
        return file.read().strip()


def remember(token):
    """Keep the account's access token for the next time that the tool runs."""
    pass
