import sqlite3

from flask import Flask, jsonify

app = Flask(__name__)


def connect():
    connection = sqlite3.connect("club.db")  # members(id, nickname, bio, email, phone, password_hash)
    connection.row_factory = sqlite3.Row
    return connection


@app.get("/members/<int:number>")
def member(number):
    """The JSON behind a member's page on the club's website."""
    pass
