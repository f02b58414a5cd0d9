"""A model that can be asked from many threads: it paces its calls, retries them and adapts their parameters."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any, Self

from repairlab.engine.attempts import Ending, Message
from repairlab.engine.model.completions import Reply, UnfinishedStream, estimate_tokens
from repairlab.engine.model.failures import CallFailed, Cancelled, ContextFull, Fault, ModelUnusable, ServiceDown
from repairlab.engine.model.pacing import Booking, Pace
from repairlab.engine.model.settings import ModelSettings
from repairlab.engine.model.transport import Transport

_LONGEST_BACKOFF = 60.0
_LONGEST_RETRY_AFTER = 3600.0
_POLL_SECONDS = 0.1
_USUAL_REPLY_TOKENS = 500


class Model:
    def __init__(
        self, settings: ModelSettings, on_notice: Callable[[str], None] = lambda notice: None, most_retries: int = 1000
    ) -> None:
        """`on_notice` hears of each adaptation and each long wait."""
        self.settings = settings
        self.context_tokens = settings.context_tokens
        """From the settings, or from the server's first complaint."""
        self.retried = 0
        self._notify = on_notice
        self._retries = min(settings.retries, most_retries)
        self._transport = Transport(settings)
        self._pace = Pace(settings.requests_per_minute, settings.tokens_per_minute)
        self._slots = threading.Semaphore(settings.concurrency)
        self._halted = threading.Event()
        self._lock = threading.Lock()
        self._has_answered = False
        self._system_as_user = False
        self._request: dict[str, Any] = {"model": settings.model, **settings.parameters}
        if settings.stream:
            self._request |= {"stream": True, "stream_options": {"include_usage": True}}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.halt()
        self._transport.close()

    @property
    def reply_limit(self) -> int | None:
        parameters = self.settings.parameters
        limit: int | None = parameters.get("max_tokens") or parameters.get("max_completion_tokens")
        return limit

    def expected_tokens(self, messages: Sequence[Message]) -> int:
        return estimate_tokens(messages) + (self.reply_limit or _USUAL_REPLY_TOKENS)

    def halt(self) -> None:
        """Send nothing more. Replies that are on their way still arrive; calls that are waiting raise `Cancelled`."""
        self._halted.set()

    def complete(
        self,
        messages: Sequence[Message],
        on_text: Callable[[str], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Reply:
        """`on_text` gets the whole text so far, which a retry starts again."""
        if cancel is None:
            return self._complete(messages, on_text, lambda: False)
        # A read from a silent server cannot be interrupted, so it is left behind in a thread of its own.
        outcome: Future[Reply] = Future()

        def call() -> None:
            try:
                outcome.set_result(self._complete(messages, on_text, cancel.is_set))
            except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                outcome.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        while not wait([outcome], _POLL_SECONDS).done:
            if cancel.is_set():
                raise Cancelled
        return outcome.result()

    def _complete(
        self, messages: Sequence[Message], on_text: Callable[[str], None] | None, cancelled: Callable[[], bool]
    ) -> Reply:
        failures = unfinished = 0
        with self._slots:
            while True:
                booking = self._book(self.expected_tokens(messages), cancelled)
                with self._lock:
                    request, system_as_user = dict(self._request), self._system_as_user
                if unfinished >= 2:  # Some servers never mark the end of a stream.
                    request = _without(request, "stream")
                sent = fold_system(messages) if system_as_user else messages
                body = {**request, "messages": [{"role": message.role, "content": message.content} for message in sent]}
                started = time.monotonic()
                try:
                    reply = self._transport.send(body, on_text, cancelled)
                except Fault as fault:
                    booking.tokens = estimate_tokens(messages)
                    if not fault.filtered:
                        if not self._adapt(fault, request, sent):
                            failures, unfinished = failures + 1, unfinished + isinstance(fault, UnfinishedStream)
                            self._sleep(self._delay(fault, failures), cancelled)
                        continue
                    reply = Reply(f"[The server's content filter refused: {fault.message}.]", ending=Ending.REFUSED)
                self._has_answered = True
                if reply.prompt_tokens is not None and reply.reply_tokens is not None:
                    booking.tokens = reply.prompt_tokens + reply.reply_tokens
                seconds = time.monotonic() - started
                return replace(reply, settings=request, seconds=seconds, system_as_user=system_as_user)

    def _book(self, tokens: int, cancelled: Callable[[], bool]) -> Booking:
        self._sleep(0, cancelled)
        while not isinstance(booking := self._pace.book(tokens), Booking):
            self._sleep(booking, cancelled)
        return booking

    def _sleep(self, seconds: float, cancelled: Callable[[], bool]) -> None:
        end = time.monotonic() + seconds
        while not (self._halted.is_set() or cancelled()):
            if (left := end - time.monotonic()) <= 0:
                return
            self._halted.wait(min(left, _POLL_SECONDS))
        raise Cancelled

    def _adapt(self, fault: Fault, request: dict[str, Any], sent: Sequence[Message]) -> bool:
        """Change what this model refuses, for all later calls too. False where the fault is of another kind."""
        if fault.too_long:
            return False
        refused = next((name for name in request if name != "model" and fault.refuses(name)), None)
        with self._lock:
            if refused == "max_tokens" and refused in self._request:
                self._request["max_completion_tokens"] = self._request.pop(refused)
                self._notify(f"{self.settings.model} refuses max_tokens, so max_completion_tokens is sent instead.")
            elif refused in self._request:
                self._request = _without(self._request, refused)
                self._notify(f"{self.settings.model} refuses the setting of {refused}, so it is left out.")
            elif (
                not refused
                and sent[0].role == "system"
                and (fault.refuses("messages[0].role") or fault.refuses("system"))
            ):
                self._system_as_user = True
                return True
        return refused is not None

    def _delay(self, fault: Fault, failures: int) -> float:
        """The seconds to wait before trying again. Raise where that is no use."""
        settings, server = self.settings, self._transport.server
        said = f'{server} said "{fault.message}"'
        if fault.bad_key:
            raise ModelUnusable(f"The key was refused: {said}. Set {settings.api_key_env} to a valid key.")
        if fault.out_of_quota:
            raise ModelUnusable(f"The quota is used up: {said}. Add credit or raise the limit, then try again.")
        if fault.unknown_model:
            raise ModelUnusable(
                f"The model {settings.model!r} was not found: {said}. "
                "Check --model, and --base-url, which usually ends in /v1."
            )
        if fault.status == 403:
            raise ModelUnusable(f"Access was refused: {said}. Check what the key in {settings.api_key_env} may use.")
        if fault.too_long:
            self.context_tokens = self.context_tokens or fault.context_tokens
            raise ContextFull(f"The prompt is too long: {said}. Use a larger context, or a lower --max-tokens.")
        if not fault.passing:
            failure = ModelUnusable if fault.param in settings.parameters or fault.status == 405 else CallFailed
            raise failure(f"The request was rejected ({fault.status}): {said}. Check the model's settings and address.")
        if fault.kind == "unreachable" and not self._has_answered and failures > min(2, self._retries):
            raise ModelUnusable(f"Cannot reach {server}: {fault.message}. Start the server, or correct --base-url.")
        if (fault.retry_after or 0) > _LONGEST_RETRY_AFTER:
            raise ModelUnusable(f"{said}, and asks for a wait of over an hour. Try again later.")
        if failures > self._retries:
            raise ServiceDown(f"No reply from {server} in {failures} tries: {fault.message}. Try again later.")
        self.retried += 1
        backoff = min(settings.retry_seconds * 2 ** min(failures - 1, 20), _LONGEST_BACKOFF) * random.uniform(0.5, 1)
        if fault.retry_after is not None:
            self._pace.pause(fault.retry_after)
        # A server that keeps naming the same short wait is overloaded all the same.
        delay = (
            fault.retry_after
            if fault.retry_after is not None and failures <= 2
            else max(backoff, fault.retry_after or 0)
        )
        if delay > 15:
            self._notify(f"Waiting for {server}: {fault.message}.")
        return delay


def fold_system(messages: Sequence[Message]) -> tuple[Message, ...]:
    if len(messages) < 2 or messages[0].role != "system":
        return tuple(messages)
    return (Message("user", f"{messages[0].content}\n\n{messages[1].content}"), *messages[2:])


def _without(request: dict[str, Any], parameter: str) -> dict[str, Any]:
    gone = ("stream", "stream_options") if parameter == "stream" else (parameter,)
    return {name: value for name, value in request.items() if name not in gone}
