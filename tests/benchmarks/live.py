"""Teach the real process two thirds of a labelled set, and send it the rest.

python -m tests.benchmarks.live [FILE ...]

Rows whose line number is a multiple of 3 are sent, all at once, each from a new account of its
own, over 20 channels. Settings are the defaults, in enforce mode.
"""

import asyncio
import json
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.loopback import Discord, Process
from tests.process.scene import query

DATA = Path(__file__).parents[3] / "shared" / "data"


async def measure(path, folder, discord):
    rows = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
    taught = [json.dumps(row) for number, row in enumerate(rows) if number % 3]
    (folder / "lessons.jsonl").write_text("\n".join(taught))
    guild = discord.add_guild(channels=20)
    async with Process.command(
        discord, folder, "teach", "--guild", guild.id, "lessons.jsonl"
    ) as teach:
        assert await teach.exit_code() == 0, teach.output
    labels = {
        guild.write(guild.member(), row["text"][:4000], guild.channels[number % 20]): row["label"]
        for number, row in enumerate(rows[::3])
    }
    async with Process.bot(discord, folder) as bot:
        guild.post(guild.member(), "你好")  # screened only once the model is in memory
        await bot.idle()
        before, start = await bot.metrics(), time.perf_counter()
        screening = await discord.push(labels)
        await bot.idle()
        used = (await bot.metrics())["process_cpu_seconds_total"]
        used -= before["process_cpu_seconds_total"]
    filed = {id for (id,) in query(folder, "SELECT id FROM dechaff_messages")}
    print(f"{path.stem}: taught {len(taught):,}, sent {len(labels):,}")
    for kind in ("unwanted", "normal"):
        outcomes = Counter(
            "deleted" if message.deleted_at else "flagged" if message.id in filed else "allowed"
            for message, label in labels.items()
            if (label == "normal") == (kind == "normal")
        )
        shares = (
            f"{outcomes[name]:,} {name} ({outcomes[name] / outcomes.total():.1%})"
            for name in ("deleted", "flagged", "allowed")
        )
        print(f"  {outcomes.total():,} {kind}: {', '.join(shares)}")
    last = max((message.deleted_at or start for message in labels), default=start) - start
    print(f"  screened {len(labels) / screening:,.0f} messages a second")
    print(f"  {len(labels) / used:,.0f} for each second of CPU, cases and cards included")
    print(f"  last deletion after {last:.1f} s; cards: {len(guild.cards)}")


async def main(paths):
    for path in paths:
        with TemporaryDirectory() as folder:
            async with Discord() as discord:
                await measure(path, Path(folder), discord)


if __name__ == "__main__":
    named = [*map(Path, sys.argv[1:])]
    asyncio.run(main(named or [DATA / "sms_en.jsonl", DATA / "gambling_zh.jsonl"]))
