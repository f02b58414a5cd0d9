"""Reading the API's chat completions, whole or streamed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from repairlab.engine.attempts import Ending, Message
from repairlab.engine.model.failures import Fault


@dataclass(frozen=True)
class Reply:
    text: str
    """As it was received, so it may hold reasoning tags."""
    reasoning: str = ""
    """What the server sent apart from the text."""
    ending: Ending = Ending.COMPLETE
    model: str = ""
    """The version that answered."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The request as it was really sent, less its messages."""
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float | None = None
    system_as_user: bool = False
    """The model takes no system message, so that was sent at the top of the first user message."""


class UnfinishedStream(Fault):
    pass


def estimate_tokens(messages: Sequence[Message]) -> int:
    """A rough count that needs no tokeniser. Code runs to about 3.5 bytes a token."""
    return sum(4 + len(message.content.encode(errors="replace")) * 2 // 7 for message in messages)


def read_completion(body: object) -> Reply:
    """Raise `Fault` where the body is not a finished chat completion."""
    fields = _table(body)
    if fields.get("error"):
        raise Fault.from_body(fields)
    choice = _first_choice(fields)
    if not isinstance(choice.get("message"), dict):
        raise Fault("the response was not a chat completion")
    return _reply(*_parts(choice["message"]), choice.get("finish_reason"), fields)


def read_stream(chunks: Iterable[object], on_text: Callable[[str], None] | None = None) -> Reply:
    text = reasoning = refusal = ""
    finish = None
    summary: dict[str, Any] = {}
    for chunk in map(_table, chunks):
        summary.update({key: chunk[key] for key in ("model", "usage") if chunk.get(key)})
        choice = _first_choice(chunk)
        finish = choice.get("finish_reason") or finish
        more_text, more_reasoning, more_refusal = _parts(_table(choice.get("delta")))
        text, reasoning, refusal = text + more_text, reasoning + more_reasoning, refusal + more_refusal
        if on_text and (more_text or more_reasoning or more_refusal):
            on_text(text or refusal or reasoning)
    if not finish:
        raise UnfinishedStream("the stream ended before the reply did")
    return _reply(text, reasoning, refusal, finish, summary)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return _table(choices[0]) if isinstance(choices, list) and choices else {}


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(_table(part).get("text")) for part in value)
    return value if isinstance(value, str) else ""


def _parts(message: dict[str, Any]) -> tuple[str, str, str]:
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    return _text(message.get("content")), _text(reasoning), _text(message.get("refusal"))


def _storable(text: str) -> str:
    """Join surrogate pairs that a stream split, and replace lone halves, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _reply(text: str, reasoning: str, refusal: str, finish: object, body: dict[str, Any]) -> Reply:
    if finish in ("error", "abort", "insufficient_system_resource"):
        raise Fault(f"the server gave up on the reply ({finish})")
    if refusal or finish == "content_filter":
        ending = Ending.REFUSED
    elif finish == "length":
        ending = Ending.CUT
    else:
        ending = Ending.COMPLETE if text.strip() else Ending.EMPTY
    counts = {key: value for key, value in _table(body.get("usage")).items() if isinstance(value, int)}
    return Reply(
        _storable(text or refusal),
        _storable(reasoning),
        ending,
        _text(body.get("model")),
        prompt_tokens=counts.get("prompt_tokens"),
        reply_tokens=counts.get("completion_tokens"),
    )
