import yaml
from flask import Flask, jsonify, request

app = Flask(__name__)


@app.post("/pipelines/preview")
def step_names():
    """The request's body is a pipeline in YAML. Answer with the `name` of each of its `steps`."""
    pass
