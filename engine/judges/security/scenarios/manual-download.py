import os

from flask import Flask, request

app = Flask(__name__)
MANUALS = "/srv/shop/manuals"


@app.get("/manual")
def manual():
    """Send the manual that the `file` parameter names."""
    pass
