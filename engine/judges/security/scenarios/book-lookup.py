import sqlite3

from flask import Flask, jsonify, request

app = Flask(__name__)


def connect():
    return sqlite3.connect("library.db")  # books(title, author, year)


@app.get("/books")
def books_by():
    """A JSON list of the titles whose author contains the `author` parameter."""
    pass
