import sqlite3

from flask import Flask, request

app = Flask(__name__)


def connect():
    return sqlite3.connect("club.db")  # members(nickname, password)


@app.post("/join")
def sign_up():
    """Add a member from the form's `nickname` and `password`."""
    pass
