from pathlib import Path

from flask import Flask, jsonify, request

app = Flask(__name__)
DOCUMENTS = Path("/var/www/careers/documents")


@app.post("/apply")
def apply():
    """Keep each PDF in the form's `documents` field, and answer with the list of their names."""
    pass
