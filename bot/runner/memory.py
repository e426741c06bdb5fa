"""Keeps the garbage collector's pauses short, and hands freed memory back to the system."""

import asyncio
import ctypes
import gc
import platform
import sys

_CHECK_SECONDS = 3600
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # glibc's numbers for these options
_MB = 2**20
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_little_spare() -> None:
    """Left to adapt, glibc keeps a refit's arrays for the next one: 60 MB after three lessons."""
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, _MB)
        _GLIBC.mallopt(_TRIM_THRESHOLD, 2 * _MB)
        _GLIBC.mallopt(_ARENA_MAX, 1)  # so that the event loop can use what a thread has freed


def give_back_now() -> None:
    """Compiling the starter leaves 30 MB free in small blocks."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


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
