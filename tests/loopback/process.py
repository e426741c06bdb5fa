"""A real process whose discord.py talks to the loopback Discord."""

import asyncio
import os
import re
import signal
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

PATIENCE_SECONDS = 60  # a passing test never waits it out
_DROPPED = ("DECHAFF_CONFIG", "PYTHONDONTWRITEBYTECODE")  # uncached, imports take seconds


def write_config(folder, discord, top="", defaults='mode = "enforce"'):
    """Write config.toml whole, giving each server its log channel."""
    servers = "".join(
        f"[guilds.{guild.id}]\nlog_channel = {guild.log}\n" for guild in discord.guilds.values()
    )
    draft = folder / "config.draft"
    draft.write_text(f"ocr = false\n{top}\n[defaults]\n{defaults}\n{servers}", encoding="utf-8")
    draft.replace(folder / "config.toml")


class Process:
    def __init__(self, discord, child):
        self.discord = discord
        self.child = child
        self.output = ""  # stdout and stderr together
        self._reader = asyncio.create_task(self._read())

    @classmethod
    @asynccontextmanager
    async def python(cls, discord, folder, *arguments, hurry=True, **environment):
        """Run Python in a folder. Without `hurry`, discord.py takes its usual time to be ready."""
        inherited = {name: value for name, value in os.environ.items() if name not in _DROPPED}
        ours = {
            "PYTHONPATH": str(Path(__file__).parent / "site"),
            "LOOPBACK_DISCORD": discord.url,
            "LOOPBACK_HURRY": "1" if hurry else "",
            "DISCORD_TOKEN": discord.token,
        }
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, *map(str, arguments)),
            cwd=folder,
            env=inherited | ours | environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        process = cls(discord, child)
        try:
            yield process
        finally:
            process.kill()
            await process.exit_code()

    @classmethod
    def command(cls, discord, folder, *arguments, **options):
        return cls.python(discord, folder, "-m", "dechaff", *arguments, **options)

    @classmethod
    @asynccontextmanager
    async def bot(cls, discord, folder, *arguments, **options):
        """`dechaff run`, once it is ready. Without a config, every server is in enforce mode."""
        if not (folder / "config.toml").exists():
            write_config(folder, discord)
        arguments = ("run", "--metrics-port", 0, *arguments)
        async with cls.command(discord, folder, *arguments, **options) as process:
            await process.says("Ready as")
            yield process

    async def _read(self):
        while data := await self.child.stdout.read(2**16):
            self.output += data.decode(errors="replace")

    async def until(self, condition, seconds=PATIENCE_SECONDS):
        """Return the first true value of a function, which may be async."""
        deadline = time.monotonic() + seconds
        while True:
            ended = self._reader.done()
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            assert not ended, f"the process ended:\n{self.output}"
            assert time.monotonic() < deadline, f"waited in vain:\n{self.output}"
            await asyncio.sleep(0.01)

    async def says(self, text, times=1):
        await self.until(lambda: self.output.count(text) >= times)

    async def idle(self, seconds=PATIENCE_SECONDS):
        """Wait until a bot has read all that was sent to it, and has no work in hand."""

        async def has_no_work():
            await asyncio.sleep(0.05)
            found = await self.metrics()
            return not any(found[name] for name in found if name.startswith("dechaff_waiting"))

        await self.discord.gateway.caught_up()
        await self.until(has_no_work, seconds)

    def kill(self, number=signal.SIGKILL):
        if self.child.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.child.pid, number)

    async def exit_code(self):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await self._reader
            return await self.child.wait()

    async def stop(self, number=signal.SIGTERM):
        self.kill(number)
        return await self.exit_code()

    async def get(self, path):
        """Ask a bot's metrics server. Return the status and the text."""
        address = re.search(r"/health on (\S+)", self.output)[1]
        async with aiohttp.request("GET", address + path) as response:
            return response.status, await response.text()

    async def metrics(self):
        """Values by name and label, such as `dechaff_findings_total:flag`."""
        families = text_string_to_metric_families((await self.get("/metrics"))[1])
        samples = (sample for family in families for sample in family.samples)
        return {":".join([one.name, *one.labels.values()]): one.value for one in samples}
