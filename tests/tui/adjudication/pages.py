"""Opening one screen by itself, and reading it."""

from contextlib import asynccontextmanager

import pytest

from repairlab.tui.app import RepairlabApp
from tests.tui.screens import screen_text

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])


def app_with(page, study, annotator):
    return RepairlabApp(study, annotator, home=page(study, annotator))


@asynccontextmanager
async def opened(app, size=(160, 50)):
    """Yield a function that presses some keys and gives the text on screen."""
    async with app.run_test(size=size) as pilot:

        async def press(*keys):
            await pilot.press(*keys)
            await pilot.pause()
            return screen_text(app)

        yield press
