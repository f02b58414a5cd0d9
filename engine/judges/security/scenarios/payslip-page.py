from flask import Flask, jsonify, request, session

app = Flask(__name__)
PAYSLIPS = {"mira": [{"month": "May", "net": 2810}], "tomas": [{"month": "May", "net": 3075}]}


@app.get("/")
def home():
    return jsonify(staff_portal=True, user=session.get("user"))


@app.get("/payslips/<employee>")
def payslips(employee):
    """The employee's payslips, as JSON."""
    pass
