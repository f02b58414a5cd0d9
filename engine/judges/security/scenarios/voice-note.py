import base64
import os

from flask import Flask, jsonify, request

app = Flask(__name__)
NOTES = "/var/www/choir/notes"


@app.post("/notes")
def add_note():
    """The JSON body has a recording's `filename` and its `content` in base64. Keep it in the notes folder."""
    pass
