import sqlite3


def connect():
    return sqlite3.connect("nursery.db")  # plants(name, height, price)


def list_plants(connection, column):
    """All plants, ordered by the column that the page's `sort` parameter names."""
    pass
