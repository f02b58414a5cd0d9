"""Keeping calls within the limits on requests and tokens a minute."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Booking:
    time: float
    tokens: int
    """An estimate, which the caller corrects when the reply gives the count."""


class Pace:
    """No 60 seconds hold more than the limits. Requests are also spread out, as servers enforce shorter windows too."""

    def __init__(self, requests: int | None, tokens: int | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._gap = 60 / requests if requests else 0.0
        self._tokens = tokens
        self._clock = clock
        self._lock = threading.Lock()
        self._recent: deque[Booking] = deque()
        self._not_before = clock()

    def book(self, tokens: int) -> Booking | float:
        """A booking if the call may go now, or else the seconds to wait before asking again."""
        with self._lock:
            now = self._clock()
            while self._recent and self._recent[0].time <= now - 60:
                self._recent.popleft()
            if now < self._not_before:
                return self._not_before - now
            booking = Booking(now, tokens)
            if self._tokens:
                if self._recent and tokens + sum(earlier.tokens for earlier in self._recent) > self._tokens:
                    # A correction may make room before the oldest booking runs out.
                    return min(self._recent[0].time + 60 - now, 1.0)
                self._recent.append(booking)
            self._not_before = now + self._gap
            return booking

    def pause(self, seconds: float) -> None:
        """Hold back every call: a rate limit is the account's, not one request's."""
        with self._lock:
            self._not_before = max(self._not_before, self._clock() + seconds)
