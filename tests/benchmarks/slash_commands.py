"""Time and longest stall of the event loop for every command, menu and main button.

python -m tests.benchmarks.slash_commands [LESSONS ...]

The simulated server has 500 channels and two cases for each lesson. Every case's text is a lesson,
which is the preview's worst case. Times are the CPU time of all threads, so that a busy machine
does not inflate them: until Discord has a first response, until the answer, until the model has
been refitted too, and between two turns of the loop. They leave out the child process that draws
the chart; the `stalls` row of `speed` times that.
"""

import asyncio
import os
import random
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import discord
import simcord
from sqlalchemy import insert

from dechaff.core.lesson import Lesson
from dechaff.core.post import Post
from dechaff.core.settings import DAY
from dechaff.core.verdict import Score
from dechaff.lesson_files import write_lessons
from dechaff.runner.memory import shorten_pauses
from dechaff.service.filing import new_message
from dechaff.store import cases, tables
from tests.cogs.panels import permit
from tests.cogs.scene import LEARNING, ODDITY, SCAM, Host, Scene, said
from tests.cogs.teaching import SECRET, live, pick, run, suggested

HAN = "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年得就那要下以生会自着去之过家学对"


def made_up(count):
    rng = random.Random(count)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(20_000)]
    for number in range(count):
        text = " ".join(rng.choices(words, k=14)) if number % 2 else "".join(rng.choices(HAN, k=30))
        yield Lesson(text, rng.choice(["normal", "normal", "spam", "scam"]))


class Stopwatch:
    def __init__(self, scene):
        self.scene = scene
        self.names = set()
        print(f"{'':32}{'deferred':>11}{'answered':>10}{'settled':>10}{'stall':>11}")

    async def __call__(self, name, step):
        stall, deferred, answered = 0.0, [], []

        async def watch():
            nonlocal stall
            while True:
                wall, cpu = time.perf_counter(), time.process_time()
                await asyncio.sleep(0.001)
                stall = max(stall, min(time.perf_counter() - wall, time.process_time() - cpu))

        def noting(owner, method, times):
            original = getattr(owner, method)

            def note(*arguments, **options):
                times.append(time.process_time())
                return original(*arguments, **options)

            return patch.object(owner, method, note)

        watcher, start = asyncio.create_task(watch()), time.process_time()
        with (
            noting(discord.InteractionResponse, "defer", deferred),
            noting(live("caller").Caller, "reply", answered),
        ):
            result = await step
        answer = min([*answered, time.process_time()]) - start
        first = deferred[0] - start if deferred else answer
        server = await self.scene.server()
        while server.refitting:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        watcher.cancel()
        self.names.add(name.partition(",")[0])
        times = f"{first * 1000:8.0f} ms{answer:8.2f} s{time.process_time() - start:8.2f} s"
        print(f"{name:32}{times}{stall * 1000:8.0f} ms", flush=True)
        return result


async def build(scene):
    """Return the rooms that the cases come from, and one that holds 1,000 messages."""
    rng, guild, env = random.Random(0), scene.guild, scene.env
    *rooms, lounge = scene.channels(498)
    roles = [guild.create_role(f"role {number}") for number in range(100)]
    for room in rooms:
        permit(scene, room, guild.default_role, view_channel=False)
        for role in (scene.mod_role, *rng.sample(roles, 5)):
            permit(scene, room, role, view_channel=True)
    own = [f'channels.{room.id}.level = "strict"' for room in rooms[::2]]
    own.append(f"channels.{lounge.id}.exempt = true")  # or its chat would be a flood
    await scene.configure("\n".join([*own, 'notice = "dm"']), LEARNING)
    for lesson in made_up(1000):
        env.backend.create_message(lounge.id, scene.admin.id, lesson.text)
        await env.settle(idle=0.001)

    async def fetch(url, _max_bytes):
        return env.backend.cdn.get(url)

    scene.desk.downloader.fetch = fetch
    return rooms, lounge


async def add_cases(scene, rooms, count):
    rng, servers = random.Random(count), scene.desk.servers
    now, texts = servers.clock(), [lesson.text for lesson in made_up(count)]
    posts = [Post(text, n, rng.choice(rooms).id, n) for n, text in enumerate(texts * 2, 1)]
    common = {"guild_id": scene.guild.id, "action": 1, "margin": 0, "card_due": False}
    common |= {"signals": [], "words": [], "expires_at": now + DAY}
    rows = [
        {
            "id": post.id,
            "at": now - rng.uniform(0, 29 * DAY),
            "channel_id": post.channel_id,
            "doubt": -rng.random(),
            "enforced": rng.random() < 0.5,
            "category": rng.choice(["spam", "scam", "abuse"]),
            "language": rng.choice(["en", "zh"]),
            "status": rng.choice(["open", "confirmed", "overturned"]),
            **common,
        }
        for post in posts
    ]
    async with servers.db.write() as db:
        await db.execute(insert(tables.cases), rows)
        await cases.put_messages(db, (new_message(post.id, post) for post in posts))
    await scene.env.settle()
    budget = (await scene.server()).detector.budget
    for number, chat in enumerate(made_up(2000), len(posts) + 1):
        budget.add(Post(chat.text, number, rng.choice(rooms).id, number), Score("spam", 0, False))


async def time_settings(scene, timed):
    admin = scene.admin
    await timed("status", run(scene, "status"))
    await timed("setup", run(scene, "setup", admin, mode="enforce"))
    preview = await timed(
        "set, with a preview", run(scene, "set", setting="level", value="relaxed")
    )
    assert "Recent chat messages: 2000" in said(preview), said(preview)
    applied = await timed("Apply", scene.press("Apply", on=preview))
    await timed("Undo, a setting", scene.press("Undo", on=applied))
    await timed("allow", run(scene, "allow", category="adult", channel=scene.general))
    await timed("set", run(scene, "set", admin, setting="keep_days", value="20"))
    await timed("unset", run(scene, "unset", admin, setting="keep_days"))
    await timed("pause", run(scene, "pause"))
    await timed("resume", run(scene, "resume"))
    await timed("stats, the first time", run(scene, "stats"))
    await timed("stats", run(scene, "stats"))
    await scene.desk.painter.close()  # or simcord waits for its idle timer, once that is near


async def time_cases(scene, timed):
    mod, stranger, general, press = scene.mod, scene.stranger, scene.general, scene.press
    page = await timed("review", run(scene, "review"))
    await timed("Skip", press("Skip", on=page))
    await stranger.send(general, SCAM.replace("claim your", "claim your " + "free gift " * 50))
    await timed(
        "Appeal", stranger.user.click(stranger.user.dm_channel.last_message, label="Appeal")
    )
    await timed("Why?, on a card", press("Why?"))
    await timed("Show text", press("Show text"))
    await timed("Time out", mod.select((await press("Time out")).response, ["10"]))
    for label in ("Not spam", "Confirm", "Remove without teaching"):
        await timed(label, press(label))
        await timed(f"Undo, {label}", press("Undo"))
    await timed("Change category", mod.select((await press("Change category")).response, ["adult"]))
    await timed("Ban", press("Ban 1", on=await press("Ban")))
    message = await scene.member("other").send(general, SECRET)
    for menu in ("Report to moderators", "Why?", "Mark normal", "Mark unwanted"):
        await timed(menu, mod.context_menu(general, menu, message))


async def time_lessons(scene, timed, lounge):
    admin = scene.admin
    taught = await timed("teach", run(scene, "teach", text=ODDITY, category="spam"))
    await timed("Undo, a lesson", scene.press("Undo", on=taught))
    await timed("test", run(scene, "test", text=ODDITY))
    await timed("teach, suggestions", suggested(scene, "teach", "category"))
    found = await timed("forget, suggestions", suggested(scene, "forget", "text", "ta"))
    await timed("forget", run(scene, "forget", text=next(iter(found.values()))))
    listed = await timed("lessons", run(scene, "lessons"))
    await timed("lessons, opening one", pick(scene, listed, "1."))
    await timed("lessons, a search", run(scene, "lessons", search="中大 人"))
    await timed("log", run(scene, "log"))
    await timed("export", run(scene, "export", format="csv"))
    batch = run(scene, "teach-channel", channel=lounge, count=1000)
    assert "learned: normal" in said(await timed("teach-channel, 1,000", batch))
    await timed("my-data", run(scene, "my-data", admin))
    asked = await timed("erase", run(scene, "erase", admin, former_member=str(scene.stranger.id)))
    await timed("Erase for good", scene.press("Erase for good", admin, asked))
    preview = await timed("rollback, of all", run(scene, "rollback", moderator=scene.mod))
    await timed("Roll back, all", scene.press("Roll back", on=preview))


async def measure(scene, count):
    rooms, lounge = await build(scene)
    data = write_lessons(made_up(count), "jsonl")
    shorten_pauses()
    print(f"{count:,} lessons, {2 * count:,} cases")
    timed = Stopwatch(scene)
    await timed("import, of all", run(scene, "import", file=("lessons.jsonl", data)))
    await add_cases(scene, rooms, count)
    for part in (time_settings, time_cases, partial(time_lessons, lounge=lounge)):
        await part(scene, timed)
    registered = live("commands").root.commands, live("commands.menus").MENUS
    untimed = {command.name for kind in registered for command in kind} - timed.names
    assert not untimed, untimed


async def main(count):
    with TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text("ocr = false\n")  # noqa: ASYNC240
        os.environ["DECHAFF_CONFIG"] = str(config)
        # simcord waits for any timer within its timeout, and a child process idles for 300 s.
        async with simcord.run(Host(), settle_timeout=200) as env:
            try:
                await measure(Scene(env, config), count)
            finally:
                await env.bot.unload_extension("dechaff.cogs")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (5000, 50_000)):
        asyncio.run(main(size))
