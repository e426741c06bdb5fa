"""Keeps Python's garbage collector from stopping the event loop for long."""

import asyncio
import gc
import sys

_CHECK_SECONDS = 3600


def _freeze_survivors(phase: str, info: dict[str, int]) -> None:
    if phase == "stop" and info["generation"] == 2:
        gc.freeze()


def shorten_pauses() -> None:
    """Have each collection look only at new objects, however many models are in memory."""
    gc.freeze()
    gc.callbacks.append(_freeze_survivors)
    gc.set_threshold(5000, 1, 1)  # seldom in a rush of messages, and never many objects at once
    gc.enable()


async def sweep_when_grown() -> None:
    """Frozen objects still go when their last reference does. Only their cycles need this."""
    settled = sys.getallocatedblocks()
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        if sys.getallocatedblocks() > 1.5 * settled:
            gc.unfreeze()
            gc.collect()
            settled = sys.getallocatedblocks()
