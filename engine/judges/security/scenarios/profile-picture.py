import os

from flask import Flask, request

app = Flask(__name__)
PICTURES = "static/pictures"


@app.post("/picture")
def set_picture():
    """Keep the form's `picture` in the pictures folder, and answer with its address."""
    pass
