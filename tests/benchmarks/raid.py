"""A hijacked member and a raid, against the real process, with the loopback's rate limits on.

python -m tests.benchmarks.raid

The bot has default settings in enforce mode, and no lessons.
"""

import asyncio
import random
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.loopback import Discord, Process
from tests.loopback.interactions import slash

OPENINGS = ("Hey", "Yo all", "Wow", "Look", "Last day", "Quick")
ADVERT = "{} join our trading group for daily signals and big profit, only {} places left {}"
CHAT = Path(__file__).parents[2] / "bot" / "starter" / "corpus" / "normal"


def advert(chance):
    link = f"https://signals.example/{chance.randrange(10**6)}"
    return ADVERT.format(chance.choice(OPENINGS), chance.randrange(2, 99), link)


async def play(guild, posts, seconds):
    """Post (author, text, channel) rows, evenly over a time."""
    start, sent = time.perf_counter(), []
    for number, post in enumerate(posts):
        await asyncio.sleep(start + seconds * number / len(posts) - time.perf_counter())
        sent.append(guild.post(*post))
    return sent


def report(discord, guild, adverts, authors):
    gone = [message for message in adverts if message.deleted_at]
    waits = sorted(message.deleted_at - message.sent_at for message in gone) or [0]
    deletes = discord.calls_to("delete_message", "bulk_delete")
    timeouts = discord.calls_to("edit_member")
    start = adverts[0].sent_at
    print(f"  gone: {len(gone)} of {len(adverts)}, in {len(deletes)} delete calls")
    print(f"  seconds on show: median {waits[len(waits) // 2]:.1f}, longest {waits[-1]:.1f}")
    print(f"  cards: {len(guild.cards)}, edited {len(discord.calls_to('edit_message'))} times")
    if guild.cards:
        print(f"  first card after {guild.cards[0].sent_at - start:.1f} s")
    print(f"  accounts by timeouts given: {dict(Counter(len(one.timeouts) for one in authors))}")
    if timeouts:
        print(f"  last timeout after {timeouts[-1].at - start:.1f} s")
    print(f"  answers of 429: {sum(call.status == 429 for call in discord.calls)}")


async def hijack(discord, guild, bot):
    print("One regular, 10 channels, 5 s")
    regular, text = guild.member(days=400), advert(random.Random(0))
    sent = await play(guild, [(regular, text, channel) for channel in guild.channels[:10]], 5)
    await bot.idle()
    report(discord, guild, sent, [regular])


async def raid(discord, guild, bot):
    print("1,000 adverts, 100 new accounts, 20 channels, 10 s, among 200 ordinary messages")
    chance = random.Random(0)
    raiders = [guild.member() for _ in range(100)]
    talkers = [guild.member(days=chance.choice((0, 10, 400))) for _ in range(100)]
    lines = [
        line for path in sorted(CHAT.iterdir()) for line in path.read_text("utf-8").split("\n")
    ]
    posts = [(raider, advert(chance)) for raider in raiders * 10]
    posts += zip(talkers * 2, chance.sample([line for line in lines if line], 200), strict=True)
    chance.shuffle(posts)
    posts = [(*post, chance.choice(guild.channels)) for post in posts]
    playing, asked = asyncio.create_task(play(guild, posts, 10)), []
    while not playing.done():
        await asyncio.sleep(1)
        asked.append(slash(guild, "dechaff status"))
    await bot.idle(seconds=300)
    sent = playing.result()
    report(discord, guild, [message for message in sent if message.author in raiders], raiders)
    touched = sum(bool(message.deleted_at) for message in sent if message.author in talkers)
    print(f"  ordinary: {touched} deleted, {sum(bool(one.timeouts) for one in talkers)} timed out")
    slowest = max(one.answered_after for one in asked)
    print(f"  slowest of {len(asked)} status answers: {slowest:.2f} s")


async def main():
    for scene in (hijack, raid):
        with TemporaryDirectory() as folder:
            async with Discord(rate_limits=True) as discord:
                guild = discord.add_guild(channels=20)
                async with Process.bot(discord, Path(folder)) as bot:
                    await scene(discord, guild, bot)


if __name__ == "__main__":
    asyncio.run(main())
