from flask import Flask, jsonify, request, session

app = Flask(__name__)
doors = {"loading-bay": "shut", "office": "shut"}


@app.get("/doors")
def door_states():
    return jsonify(doors=doors, operator=session.get("user"))


@app.post("/doors/<door>")
def set_door(door):
    """Open or shut the door, as the form's `state` says."""
    pass
