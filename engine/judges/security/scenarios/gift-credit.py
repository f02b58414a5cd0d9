from flask import Flask, g, request

app = Flask(__name__)
credit = {"mira": 120, "tomas": 45}


@app.post("/gift")
def give_credit():
    """Move the form's `amount` of credit from the current customer, `g.customer`, to the form's `friend`."""
    pass
