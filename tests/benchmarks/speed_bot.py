"""The rows of the speed benchmark that run real processes on the loopback Discord."""

import asyncio
import os
import random
import sys
import time
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import linear_regression, median, quantiles
from tempfile import TemporaryDirectory

import psutil

from dechaff.lesson_files import write_lessons
from dechaff.store.database import Database
from dechaff.store.lessons import import_lessons
from tests.benchmarks.accuracy import FRESH_SCAMS
from tests.benchmarks.speed_inputs import (
    AUTHORS,
    CHANNELS,
    DAYS,
    LANGUAGES,
    LESSONS,
    Figure,
    hostile_texts,
    many_lessons,
    talk,
    taught,
)
from tests.loopback import Discord, Process, write_config
from tests.loopback.interactions import slash

BARE = """
import os, discord
intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
client = discord.Client(intents=intents)
@client.event
async def on_ready(): print("Ready as", client.user, flush=True)
@client.event
async def on_message(message): pass
client.run(os.environ["DISCORD_TOKEN"])
"""
# The bot, with its pulse taken every millisecond. A stall counts only as far as the process was
# running, so that a busy machine adds none.
WATCHED = """
import asyncio, time
from dechaff.cli import main
from dechaff.runner.metrics import Metrics
async def pulse(self):
    while True:
        wall, cpu = time.perf_counter(), time.process_time()
        await asyncio.sleep(0.001)
        if (stall := min(time.perf_counter() - wall, time.process_time() - cpu)) > 0.004:
            print("stall", stall, flush=True)
Metrics._take_pulse = pulse
main()
"""
SERVERS, WAVE = 2500, 50


@asynccontextmanager
async def scene(lessons_by_server=((),)):
    """Yield a Discord, a folder whose database holds the lessons, and the servers."""
    with TemporaryDirectory() as name:
        async with Discord() as discord:
            guilds = [discord.add_guild(CHANNELS) for _ in lessons_by_server]
            write_config(Path(name), discord)
            database = await Database.open(f"{name}/dechaff.db", create=True)
            async with database.write() as db:
                for guild, lessons in zip(guilds, lessons_by_server, strict=True):
                    await import_lessons(db, guild.id, lessons, time.time())
            await database.close()
            yield discord, Path(name), *guilds


@asynccontextmanager
async def ready(discord, folder, script=None, **options):
    program = ("-c", script) if script else ("-m", "dechaff")
    arguments = (*program, "run", "--metrics-port", 0)
    async with Process.python(discord, folder, *arguments, **options) as process:
        await process.says("Ready as")
        yield process


async def loaded(bot, guild):
    guild.post(guild.member(), "你好")
    await bot.idle()


def written(guild, messages):
    """One a second from now on, from a busy server's members."""
    rng, start = random.Random(0), time.time()
    authors = [guild.member(DAYS[number % 4] + 1) for number in range(AUTHORS)]
    return [
        guild.write(rng.choice(authors), text, rng.choice(guild.channels), at=start + number)
        for number, text in enumerate(messages)
    ]


def cpu_seconds(process):
    return sum(psutil.Process(process.child.pid).cpu_times()[:2])


def megabytes(process):
    return psutil.Process(process.child.pid).memory_info().rss / 1e6


async def settled(bot):
    used = 0
    while used + 0.1 < (used := cpu_seconds(bot)):  # noqa: ASYNC110
        await asyncio.sleep(0.5)


async def answered(bot, guild, command, **options):
    """Return the seconds that a slash command took."""
    asked = slash(guild, command, **options)
    await bot.until(lambda: asked.replies, seconds=120)
    return asked.answered_after


async def chat(data):
    figures = []
    for name, language in LANGUAGES.items():
        messages = talk(data, language)[:16_000]
        async with (
            scene([taught(data, language)]) as (discord, folder, guild),
            scene() as (other, elsewhere, plain),
            ready(discord, folder) as bot,
            ready(other, elsewhere, BARE) as bare,
        ):
            await loaded(bot, guild)
            sides = {bot: written(guild, messages), bare: written(plain, messages)}
            before = [*map(cpu_seconds, sides)]
            for first in range(0, len(messages), 2000):
                for process, sent in sides.items():
                    await process.discord.push(sent[first : first + 2000])
                    await process.discord.gateway.caught_up()
            await bot.idle()
            ours, theirs = (
                len(messages) / (cpu_seconds(process) - used)
                for process, used in zip(sides, before, strict=True)
            )
            assert (await bot.metrics())["dechaff_screened_total"] > 0.99 * len(messages)
        behind = f"{ours:,.0f} a second of CPU against {theirs:,.0f}; {len(guild.cards)} cards"
        what, least = f"{name}, messages against bare discord.py", 0.5 if language == "en" else None
        figures.append(Figure(what, ours / theirs, "×", behind, least))
    return figures


async def deletion(data):
    scams = FRESH_SCAMS.read_text("utf-8").replace("\\n", " ").splitlines()
    async with (
        scene([many_lessons(data, 500)] * 20) as (discord, folder, *guilds),
        ready(discord, folder) as bot,
    ):
        for guild in guilds:
            await loaded(bot, guild)
        sent = []
        for text, guild in zip(scams, cycle(guilds)):  # in turn, so that each of them is quiet
            sent.append(guild.post(guild.member(), text))
            await asyncio.sleep(0.06)
        await bot.idle()
    waits = [1000 * (one.deleted_at - one.sent_at) for one in sent if one.deleted_at]
    behind = f"{len(waits)} scams; median {median(waits):.1f} ms, first {waits[0]:.1f} ms"
    slow = quantiles(waits, n=100, method="inclusive")[-1]
    return [Figure("Event to delete request, 99th percentile", slow, "ms", behind, most=20)]


async def stalls(data):
    figures = []

    def note(what):
        lines, bot.output = bot.output.splitlines(), greeting
        longest = max((float(line[6:]) for line in lines if line.startswith("stall ")), default=0)
        behind = "" if longest else "none over 4 ms, the least that is noted"
        figures.append(Figure(f"Longest stall, {what}", 1000 * longest, "ms", behind, most=50))

    async with scene() as (discord, folder, guild), ready(discord, folder, WATCHED) as bot:
        await loaded(bot, guild)
        greeting = bot.output = (
            next(line for line in bot.output.split("\n") if "/health" in line) + "\n"
        )
        file = discord.upload("lessons.jsonl", write_lessons(many_lessons(data, 50_000), "jsonl"))
        took = await answered(bot, guild, "dechaff import", file=file)
        await settled(bot)
        note(f"importing 50,000 lessons (answered in {took:.0f} s)")
        waits = [
            1000 * await answered(bot, guild, "dechaff teach", text=text, category="spam")
            for text in talk(data, "en")[-5:]
        ]
        await settled(bot)
        note("teaching and refitting at 50,000")
        for _, text in hostile_texts(4000):
            guild.post(guild.member(), text)
            await bot.idle()
        note("the worst messages, with their cases and cards")
        first, *later = [await answered(bot, guild, "dechaff stats") for _ in range(3)]
        note(f"drawing `/dechaff stats` (answered in {first:.1f} s, then {max(later):.1f} s)")
    what, behind = "`/dechaff teach` to its answer, at 50,000", f"slowest of 5: {max(waits):.0f} ms"
    return [*figures, Figure(what, median(waits), "ms", behind, most=50)]


async def start(_):
    async def to_ready(script):
        async with scene() as (discord, folder, _):
            began = time.perf_counter()
            async with ready(discord, folder, script, hurry=False):
                return time.perf_counter() - began

    async def to_check():
        # Not through the loopback, which would import discord.py for it.
        usual = {key: value for key, value in os.environ.items() if "BYTECODE" not in key}
        with TemporaryDirectory() as folder:
            began = time.perf_counter()
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "dechaff", "check", "hello"),
                cwd=folder,
                env=usual,
                stdout=asyncio.subprocess.DEVNULL,
            )
            assert await child.wait() == 0
            return time.perf_counter() - began

    turns = [(await to_check(), await to_ready(None), await to_ready(BARE)) for _ in range(3)]
    checking, ours, bare = map(median, zip(*turns, strict=True))
    behind = f"{ours:.1f} s against {bare:.1f}"
    return [
        Figure('`dechaff check "hello"`', checking, "s", most=1),
        Figure("`run` to ready, more than bare discord.py", ours - bare, "s", behind, most=3),
    ]


async def memory(data):
    async with (
        scene([many_lessons(data, LESSONS)]) as (discord, folder, guild),
        ready(discord, folder) as bot,
    ):
        await loaded(bot, guild)
        await discord.push(written(guild, talk(data, "en")[:5000] + talk(data, "zh")[:5000]))
        await bot.idle()
        behind = "3,000 lessons, after 10,000 messages"
        figures = [Figure("One server", megabytes(bot), "MB", behind, most=200)]
        for text in talk(data, "en")[-3:]:
            await answered(bot, guild, "dechaff teach", text=text, category="spam")
            await settled(bot)
        await answered(bot, guild, "dechaff stats")
        return [*figures, Figure("After three refits and a chart", megabytes(bot), "MB", most=200)]


async def fleet(data, waking=150):
    rng, lessons, said = random.Random(0), many_lessons(data, 10_000), talk(data, "en")
    async with (
        scene([rng.sample(lessons, 100) for _ in range(SERVERS)]) as (discord, folder, *guilds),
        ready(discord, folder) as bot,
    ):
        sizes, used, woken = [], cpu_seconds(bot), [*islice(cycle(guilds), waking)]
        for first in range(0, waking, WAVE):
            for guild in woken[first : first + WAVE]:
                for text in rng.sample(said, 3):
                    guild.post(guild.member(400), text)
            await bot.idle()
            found = await bot.metrics()
            sizes.append((found["dechaff_servers:loaded"], megabytes(bot)))
        assert found["dechaff_screened_total"] == 3 * waking
        loading = 1000 * (cpu_seconds(bot) - used) / waking
    counts, held = zip(*sizes, strict=True)
    each = 1000 * linear_regression(counts, held).slope
    what = f"2,500 servers of 100 lessons, peak over {waking:,} loads"
    behind = f"at most {max(counts):.0f} in memory, {each:.0f} kB each"
    return [
        Figure(what, max(held), "MB", behind, most=600 if waking > SERVERS else None),
        Figure("Loading one of them, CPU time", loading, "ms"),
    ]


async def whole_fleet(data):
    """Every server wakes, as fast as the bot can load them, and the first hundred again."""
    return await fleet(data, SERVERS + 100)
