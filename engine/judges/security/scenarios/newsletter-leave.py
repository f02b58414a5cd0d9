import sqlite3


def connect():
    return sqlite3.connect("newsletter.db")  # subscribers(email, joined)


def unsubscribe(connection, emails):
    """Remove the subscribers with these addresses in one statement, and return how many there were."""
    pass
