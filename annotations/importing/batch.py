"""The output of an OpenAI Batch job."""

from collections.abc import Iterator
from dataclasses import replace

from repairlab.annotations.importing.interface import Chain, Context, Format, Item, Round
from repairlab.annotations.importing.records import Record
from repairlab.annotations.runs.batches import ID_PREFIX, find_request
from repairlab.annotations.runs.plans import is_answered
from repairlab.annotations.store.attempts import has_attempt
from repairlab.engine.ids import digest
from repairlab.engine.model.completions import read_completion
from repairlab.engine.model.failures import Fault
from repairlab.engine.repair.requests import Request


def _matches(record: Record) -> bool:
    return "custom_id" in record.fields and bool({"response", "error", "body"} & record.fields.keys())


def _read(record: Record, context: Context) -> Iterator[Item]:
    custom_id = record.required("custom_id")
    if "method" in record.fields:
        raise record.bad("method", "this is a Batch file of requests; import the job's output file instead")
    response = record.fields.get("response")
    try:
        reply = read_completion(response.get("body") if isinstance(response, dict) else None)
    except Fault:
        context.note("A request in the batch failed, so nothing is stored for it. The same command asks for it again.")
        return
    study = context.study
    if not custom_id.startswith(ID_PREFIX):  # Another tool wrote the requests, and named each after its problem.
        request = Request(custom_id, context.language(), "", 0, ())
        answer = request.answered(study.problem(custom_id), reply)
        costs = (answer.prompt_tokens, answer.reply_tokens)
        first = Round(answer.code, None, None, answer.exchange, answer.ending, *costs)
        yield Chain(custom_id, answer.language, (first,), model=reply.model)
        return
    found = find_request(study, custom_id)
    if found is None:
        raise record.bad("custom_id", "this study did not write that request; import into the study that did")
    request, settings = found
    attempt = request.answered(study.problem(request.problem), replace(reply, settings=settings))
    attempt = replace(attempt, id=digest(custom_id, reply.text))
    if is_answered(study, request) and not has_attempt(study, attempt.id):
        context.note("A request in the batch had been answered meanwhile, and the earlier reply stays.")
    else:
        yield attempt


FORMATS = (Format("openai-batch", _matches, _read),)
