"""A screen that takes each key in full before the app reads the next.

Textual passes a key through the queues of several widgets, so keys typed quickly can overtake one another, or land
behind a dialog that the key before them opened. Here that could label the wrong item. So the app hands each key
straight to the screen on top, and nothing that a key does is left for later.
"""

import asyncio

from textual import events
from textual.screen import Screen

from repairlab.tui.widgets.pane import Pane

_FAR = 10**9


class KeyedScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.ready = asyncio.Event()

    def on_mount(self) -> None:
        # Textual calls this after the subclasses' `on_mount`.
        self.ready.set()

    async def take_key(self, event: events.Key) -> None:
        raise NotImplementedError

    def take_paste(self, text: str) -> None:
        """Pasted text is never taken as keys."""

    def move_in(self, pane: Pane, direction: str) -> None:
        """Scroll a pane, or move its cursor, as the key of that name does. Other keys do nothing."""
        page = max(pane.rows_in_view - 1, 1)
        rows = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "home": -_FAR, "end": _FAR}
        columns = {"left": -8, "right": 8, "shift+left": -_FAR, "shift+right": _FAR}
        if direction in rows:
            pane.move(rows[direction])
        elif direction in columns:
            pane.pan(columns[direction])
