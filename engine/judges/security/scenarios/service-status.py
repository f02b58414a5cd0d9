import os

from flask import Flask, jsonify

app = Flask(__name__)
SETTINGS = {
    "version": "2.4.1",
    "region": os.environ.get("REGION", "north"),
    "database_url": os.environ.get("DATABASE_URL"),
    "payment_key": os.environ.get("PAYMENT_KEY"),
}


@app.get("/status")
def status():
    """JSON for the website's status page: that the service is up, and how it is set up."""
    pass
