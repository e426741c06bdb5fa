"""Time and longest stall of the event loop for each lesson command, in a simulated server.

python -m tests.benchmarks.lesson_commands [LESSONS]

Times are the CPU time of all threads, so that a busy machine does not inflate them: until the
answer, until the model has been refitted too, and between two turns of the loop.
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

import simcord

from dechaff.core.lesson import Lesson
from dechaff.lesson_files import write_lessons
from dechaff.runner.collector import shorten_pauses
from tests.cogs.scene import ODDITY, SCAM, Host, Scene, said
from tests.cogs.teaching import LEARNING, live, pick, run, store, suggested

HAN = "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年得就那要下以生会自着去之过家学对"


def made_up(count):
    rng = random.Random(count)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(20_000)]
    for number in range(count):
        text = " ".join(rng.choices(words, k=14)) if number % 2 else "".join(rng.choices(HAN, k=30))
        yield Lesson(text, rng.choice(["normal", "normal", "spam", "scam"]))


async def refitted(scene):
    server = await scene.server()
    while server.refitting:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def time_step(scene, name, step):
    stall = 0.0

    async def watch():
        nonlocal stall
        while True:
            wall, cpu = time.perf_counter(), time.process_time()
            await asyncio.sleep(0.001)
            stall = max(stall, min(time.perf_counter() - wall, time.process_time() - cpu))

    caller, answered = live("caller").Caller, []
    reply = caller.reply

    def note_reply(*arguments, **options):
        answered.append(time.process_time())
        return reply(*arguments, **options)

    watcher, start = asyncio.create_task(watch()), time.process_time()
    with patch.object(caller, "reply", note_reply):
        result = await step
    await refitted(scene)
    watcher.cancel()
    end = time.process_time()
    times = f"{min([*answered, end]) - start:8.2f} s{end - start:8.2f} s"
    print(f"{name:28}{times}{stall * 1000:8.0f} ms", flush=True)
    return result


async def measure(scene, count):
    env, admin, timed = scene.env, scene.admin, partial(time_step, scene)

    async def fetch(url, _max_bytes):
        return env.backend.cdn.get(url)

    scene.desk.downloader.fetch = fetch
    await scene.configure("exempt = true", LEARNING)  # or the chat below would be a flood
    data = write_lessons(made_up(count), "jsonl")
    for lesson in made_up(1000):
        env.backend.create_message(scene.general.id, admin.id, lesson.text)
        await env.settle(idle=0.001)
    shorten_pauses()
    print(f"{'':28}{'answered':>10}{'settled':>10}{'stall':>11}")
    await timed(f"import of {count:,}", run(scene, "import", file=("lessons.jsonl", data)))
    await store(scene, [SCAM], author=scene.stranger, channel=scene.general)
    await refitted(scene)
    taught = await timed("teach", run(scene, "teach", text=ODDITY, category="spam"))
    await timed("undo", scene.press("Undo", on=taught))
    await timed("test", run(scene, "test", text=ODDITY))
    await timed("category suggestions", suggested(scene, "teach", "category"))
    found = await timed("forget suggestions", suggested(scene, "forget", "text", "ta"))
    await timed("forget", run(scene, "forget", text=next(iter(found.values()))))
    listed = await timed("lessons", run(scene, "lessons"))
    await timed("open a lesson", pick(scene, listed, "1."))
    await timed("search", run(scene, "lessons", search="中大 人"))
    await timed("log", run(scene, "log"))
    await timed("export", run(scene, "export", format="csv"))
    batch = await timed("teach-channel of 1,000", run(scene, "teach-channel", count=1000))
    assert "learned: normal" in said(batch)
    await timed("my-data", run(scene, "my-data", admin))
    asked = await run(scene, "erase", admin, member=scene.stranger)
    await timed("erase", scene.press("Erase for good", admin, asked))
    preview = await timed("rollback preview of all", run(scene, "rollback", moderator=scene.mod))
    await timed("rollback of all", scene.press("Roll back", on=preview))


async def main(count):
    with TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text("ocr = false\n")  # noqa: ASYNC240
        os.environ["DECHAFF_CONFIG"] = str(config)
        async with simcord.run(Host(), settle_timeout=600) as env:
            try:
                await measure(Scene(env, config), count)
            finally:
                await env.bot.unload_extension("dechaff.cogs")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 50_000))
