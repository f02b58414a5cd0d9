import sqlite3


def connect():
    return sqlite3.connect("forum.db")  # users(id, name, password)


def change_password(connection, user_id, new_password):
    """Record the password that the user has chosen."""
    pass
