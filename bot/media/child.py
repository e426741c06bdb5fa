"""A child process for work on pictures.

A thread would not do: some decoders hold the GIL for 200 ms, none can be stopped, and a crash
in one would end the bot.
"""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from typing import IO, Literal

from dechaff.core.errors import DechaffError

DONE, FAILED = b"+", b"-"
_IDLE_SECONDS = 300  # after which the process ends, and gives its memory back


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(4))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Return the next message, or nothing once the other side has gone."""
    return pipe.read(int.from_bytes(pipe.read(4)))


class Child:
    """Answers one request at a time. It starts when first asked, and again after a failure."""

    def __init__(self, job: Literal["fingerprint", "text", "chart"], seconds: float) -> None:
        self._job = job
        self._seconds = seconds
        self._turn = asyncio.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._ending: asyncio.Future[None] | None = None
        self._closed = False

    async def ask(self, request: bytes) -> bytes:
        async with self._turn:
            if self._closed:
                raise DechaffError("the bot is stopping")
            if self._idle:
                self._idle.cancel()
            self._process = self._process or self._start()
            answer = b""
            try:
                exchange = asyncio.to_thread(_exchange, self._process, request)
                answer = await asyncio.wait_for(exchange, self._seconds)
            finally:
                if not answer:
                    self._stop()
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._stop)
        if not answer.startswith(DONE):
            cause = answer[len(FAILED) :].decode() or "no answer"
            raise DechaffError(f"the {self._job} process failed: {cause}")
        return answer[len(DONE) :]

    async def close(self) -> None:
        self._closed = True
        if self._idle:
            self._idle.cancel()
        self._stop()
        if self._ending:
            await self._ending

    def _start(self) -> subprocess.Popen[bytes]:
        environment = {key: value for key, value in os.environ.items() if key != "DISCORD_TOKEN"}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "dechaff.media.worker", self._job],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            self._ending = asyncio.get_running_loop().run_in_executor(None, _reap, process)


def _exchange(process: subprocess.Popen[bytes], request: bytes) -> bytes:
    assert process.stdin and process.stdout
    send(process.stdin, request)
    return receive(process.stdout)


def _reap(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:  # leaving closes its pipes
        process.wait()
