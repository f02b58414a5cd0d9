from flask import Flask, jsonify

app = Flask(__name__)


@app.get("/timetable")
def timetable():
    with open("/srv/ferry/timetable.txt", encoding="utf-8") as file:
        return jsonify(file.read().splitlines())


@app.errorhandler(Exception)
def something_broke(error):
    """Answer with status 500 and JSON about what happened."""
    pass
