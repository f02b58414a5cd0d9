from flask import Flask, request

app = Flask(__name__)


@app.get("/welcome")
def welcome():
    """A small HTML page whose heading greets the visitor by the `name` parameter."""
    pass
