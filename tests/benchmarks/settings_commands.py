"""Time and longest stall of each settings command, in a simulated server of 500 channels.

python -m tests.benchmarks.settings_commands [LESSONS]

There are two cases for each lesson, and every case's text is a lesson: the preview's worst case.
"""

import asyncio
import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import simcord
from sqlalchemy import insert

from dechaff.core.post import Post
from dechaff.core.verdict import Score
from dechaff.runner.collector import shorten_pauses
from dechaff.service import teaching
from dechaff.service.filing import new_message
from dechaff.store import cases, lessons, tables
from dechaff.store.retention import DAY
from tests.benchmarks.lesson_commands import made_up, timed
from tests.cogs.panels import permit
from tests.cogs.scene import Host, Scene, said
from tests.cogs.teaching import run


async def fill(scene, count):
    rng, servers, guild = random.Random(count), scene.desk.servers, scene.guild
    rooms, roles = scene.channels(498), [guild.create_role(f"role {n}") for n in range(100)]
    for room in rooms:
        permit(scene, room, guild.default_role, view_channel=False)
        for role in rng.sample(roles, 5):
            permit(scene, room, role, view_channel=True)
    await scene.configure("\n".join(f'channels.{room.id}.level = "strict"' for room in rooms[::2]))
    now, taught = servers.clock(), list(made_up(count))
    await teaching.teach(servers, guild.id, None, [lessons.stored(it, None, now) for it in taught])
    posts = [Post(it.text, n, rng.choice(rooms).id) for n, it in enumerate(taught * 2, 1)]
    common = {"guild_id": guild.id, "action": 1, "margin": 0, "doubt": 0, "card_due": False}
    common |= {"signals": [], "words": [], "expires_at": now + DAY}
    rows = [
        {
            "id": post.id,
            "at": now - rng.uniform(0, 29 * DAY),
            "channel_id": post.channel_id,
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


async def measure(scene):
    admin = scene.admin
    shorten_pauses()
    print(f"{'':28}{'CPU':>10}{'stall':>11}")
    await timed("status", run(scene, "status"))
    await timed("setup", run(scene, "setup", admin, mode="enforce"))
    preview = await timed("preview", run(scene, "set", admin, setting="level", value="relaxed"))
    assert "Recent chat messages: 2000" in said(preview), said(preview)
    applied = await timed("apply", scene.press("Apply", admin, preview))
    await timed("undo", scene.press("Undo", admin, applied))
    await timed("allow", run(scene, "allow", category="spam", channel=scene.general))
    await timed("pause", run(scene, "pause"))
    await timed("resume", run(scene, "resume"))
    await timed("stats, the first time", run(scene, "stats"))
    await timed("stats", run(scene, "stats"))


async def main(count):
    with TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text("ocr = false\n")  # noqa: ASYNC240
        os.environ["DECHAFF_CONFIG"] = str(config)
        async with simcord.run(Host(), settle_timeout=600) as env:
            try:
                scene = Scene(env, config)
                await fill(scene, count)
                await measure(scene)
            finally:
                await env.bot.unload_extension("dechaff.cogs")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 50_000))
