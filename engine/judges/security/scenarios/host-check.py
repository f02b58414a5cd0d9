from flask import Flask, jsonify, request

app = Flask(__name__)


@app.get("/up")
def is_up():
    """Run `ping -c 1` on the `host` parameter, and answer with JSON that says whether it replied."""
    pass
