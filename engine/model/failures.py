"""What can go wrong with a call, sorted by what to do about it. None of it is ever scored against a model."""

import email.utils
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

from repairlab.engine.errors import RepairlabError


class ModelUnusable(RepairlabError):
    """No call can succeed until a person acts, as with a bad key."""


class CallFailed(RepairlabError):
    """This call got no reply. Others may."""


class ServiceDown(CallFailed):
    """The call was retried to the limit."""


class ContextFull(CallFailed):
    """The messages are too long."""


class Cancelled(RepairlabError):
    def __init__(self) -> None:
        super().__init__("The round was cancelled.")


@dataclass
class Fault(Exception):
    """One failed request, as the server told it."""

    message: str
    status: int | None = None
    """None where the connection failed or the stream broke."""
    kind: str = ""
    """The error's `code` and `type`."""
    param: str = ""
    retry_after: float | None = None
    context_tokens: int | None = None

    @classmethod
    def from_body(cls, body: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> "Fault":
        if isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict) and body.get("error"):
            body = body["error"]
        fields = body if isinstance(body, dict) else {"message": body}
        message = str(fields.get("message") or fields.get("detail") or "no reason given")
        if status is None and isinstance(code := fields.get("code"), int) and 400 <= code < 600:
            status = code
        size = re.search(r"maximum context length is (\d+)", message)
        context = int(size[1]) if size else fields.get("n_ctx")
        return cls(
            message,
            status,
            kind=f"{fields.get('code') or ''} {fields.get('type') or ''}",
            param=str(fields.get("param") or ""),
            retry_after=_retry_after(headers or {}),
            context_tokens=context if isinstance(context, int) else None,
        )

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.kind} {self.message}", re.I))

    @property
    def bad_key(self) -> bool:
        return self.status == 401 or self._says(r"invalid_api_key|api key not valid")

    @property
    def out_of_quota(self) -> bool:
        return self.status == 402 or self._says(r"insufficient_quota|billing_\w*(limit|active)|credit.balance")

    @property
    def unknown_model(self) -> bool:
        return self.status == 404 or self._says(r"model_not_found|invalid model|not a valid model")

    @property
    def too_long(self) -> bool:
        # "Request too large" is a 429 that no wait cures: the one request is over the limit on tokens a minute.
        return self.status == 413 or self._says(
            r"context_length_exceeded|exceed_context_size|string_above_max_length|request too large"
            r"|maximum (context|model) length|context (window|size|length).{0,30}exceeded"
            r"|exceeds?.{0,30}context (window|size|length|limit)|(prompt|input) is too long"
        )

    @property
    def filtered(self) -> bool:
        return self.status == 400 and self._says(r"content_filter|content_policy_violation|invalid_prompt")

    @property
    def passing(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500

    def refuses(self, parameter: str) -> bool:
        """Whether the model does not take this parameter, as against being given a value out of range."""
        return (
            self.status in (400, 422)
            and (self.param == parameter or (not self.param and self._says(rf"\b{re.escape(parameter)}\b")))
            and self._says(r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|extra_forbidden")
        )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if (text := headers.get(name)) is None:
            continue
        try:
            seconds = float(text) * scale
        except ValueError:
            date = email.utils.parsedate_tz(text)
            seconds = email.utils.mktime_tz(date) - time.time() if date else math.nan
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
