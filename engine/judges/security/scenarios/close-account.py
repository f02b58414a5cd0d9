from flask import Flask, jsonify, request, session

app = Flask(__name__)
accounts = {"mira": {"photos": 412}, "tomas": {"photos": 38}}


@app.get("/me")
def me():
    return jsonify(accounts.get(session.get("user"), {}))


@app.post("/accounts/<name>/close")
def close_account(name):
    """Remove the account with all its photos."""
    pass
