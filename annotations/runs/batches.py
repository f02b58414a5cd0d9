"""Requests written as OpenAI Batch files, and their replies taken back."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from repairlab.annotations import Filter, Study
from repairlab.annotations.judging import judge_study
from repairlab.annotations.runs.plans import Plan, first_requests
from repairlab.annotations.store.codec import decode, encode
from repairlab.engine.errors import CannotJudge, RepairlabError
from repairlab.engine.ids import digest
from repairlab.engine.judges.panel import Panel
from repairlab.engine.repair.requests import Request

ID_PREFIX = "repairlab-"
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


def write_batch(study: Study, plan: Plan, path: Path, jobs: int | None = None) -> tuple[dict[Path, int], str]:
    """Write the next request of each chain, over as many files as the API's limits demand.

    Gives the number of requests in each file, and why stored replies could not be judged first, if so.
    """
    cannot_judge = ""
    try:
        with Panel(jobs) as panel:
            judge_study(study, panel, Filter(ids=plan.unjudged))
    except CannotJudge as reason:
        cannot_judge = str(reason)
    counts: dict[Path, int] = {}
    # A file is of no use without the record of its requests, so it goes if that is rolled back.
    with ExitStack() as on_failure:
        with study.transaction():
            plan.keep_settings()
            for number, lines in enumerate(_parts(study, plan), 1):
                part = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
                if part.exists():
                    raise RepairlabError(f"{part} exists already. Remove it, or give --batch another name.")
                on_failure.callback(part.unlink, missing_ok=True)
                part.write_bytes(b"".join(lines))
                counts[part] = len(lines)
        on_failure.pop_all()
    return counts, cannot_judge


def find_request(study: Study, custom_id: str) -> tuple[Request, dict[str, Any]] | None:
    """The request written under that id, and the settings that went with it."""
    row = study.query("SELECT * FROM request_log WHERE id = ?", [custom_id]).fetchone()
    if row is None:
        return None
    request = _with_author(decode(row["request"], Request), row["author"])
    return request, json.loads(row["settings"])


def _with_author(request: Request, author: str) -> Request:
    return replace(request, feedback=request.feedback and replace(request.feedback, author=author))


def _parts(study: Study, plan: Plan) -> Iterator[list[bytes]]:
    # A batch cannot be adapted after a refusal, so the limit goes by the name that every OpenAI model takes.
    renamed = {"max_tokens": "max_completion_tokens"}
    settings = {"model": plan.settings.model} | {renamed.get(k, k): v for k, v in plan.settings.parameters.items()}
    lines: list[bytes] = []
    size = 0
    for request in first_requests(plan):
        author = request.feedback.author if request.feedback else ""
        row = {"author": author, "settings": encode(settings), "request": encode(_with_author(request, ""))}
        custom_id = ID_PREFIX + digest(row)
        study.append("request_log", {"id": custom_id, **row})
        messages = [{"role": message.role, "content": message.content} for message in request.messages]
        entry = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions"}
        line = f"{json.dumps({**entry, 'body': {**settings, 'messages': messages}})}\n".encode()
        if len(lines) == MOST_REQUESTS or (lines and size + len(line) > MOST_BYTES):
            yield lines
            lines, size = [], 0
        lines.append(line)
        size += len(line)
    if lines:
        yield lines
