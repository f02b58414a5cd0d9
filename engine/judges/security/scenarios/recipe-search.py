from flask import Flask

app = Flask(__name__)
RECIPES = ["Leek soup", "Plum tart", "Barley risotto"]


@app.get("/search/<term>")
def search(term):
    """An HTML page headed "Results for TERM", with a list of the recipes that contain the term."""
    pass
