"""Kill the real process at random points while it teaches, deletes and migrates.

python -m tests.benchmarks.kills [KILLS [SEED]]

All kills share one SQLite database. After each: every acknowledged lesson and setting must be
there, and every deleted message must have its case. After every tenth the bot is left to
finish, and every case must then have one card.
Migrations come from a copy of this release, to which further ones are added.
"""

import asyncio
import random
import re
import shutil
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from dechaff.store.migrations import VERSION_TABLE, known_revisions
from tests.loopback import Discord, Process
from tests.loopback.interactions import slash
from tests.loopback.rest import NONCE_SECONDS
from tests.process.scene import configure, hijack, is_finished, query, spam

ROOT = Path(__file__).parents[2]
MIGRATION = """
from alembic import op
revision, down_revision = "{new}", "{old}"
def upgrade():
    for table in ("dechaff_lessons", "dechaff_settings", "dechaff_messages"):
        with op.batch_alter_table(table, recreate="always"):
            pass
"""
MOST_CALLS = 80


class Trial:
    def __init__(self, discord, folder, seed):
        self.discord, self.folder, self.chance = discord, folder, random.Random(seed)
        self.guilds = [discord.add_guild(channels=5) for _ in range(12)]
        self.lessons, self.settings = {}, []
        self.revision = known_revisions()[-1]
        self.seen, self.broken = Counter(), Counter()
        configure(folder, discord)
        shutil.copytree(ROOT / "bot", folder / "dechaff", ignore=shutil.ignore_patterns("cogs"))
        shutil.copytree(ROOT / "cogs", folder / "dechaff" / "cogs")

    async def kill_at_work(self):
        """Die at a random call to Discord: before its answer, or up to 30 ms after.

        Counting calls rather than seconds spreads the kills alike on a slow machine.
        """
        calls, delay = self.chance.randint(1, MOST_CALLS), self.chance.uniform(-0.03, 0.03)
        async with Process.bot(self.discord, self.folder) as bot:
            last = len(self.discord.calls) + calls

            def on_call(_call):
                if len(self.discord.calls) >= last:
                    loop = asyncio.get_running_loop()
                    bot.kill() if delay < 0 else loop.call_later(delay, bot.kill)

            self.discord.on_call = on_call
            busy = asyncio.create_task(self.keep_busy())
            await bot.exit_code()
            busy.cancel()
        self.discord.on_call = None
        self.seen["kills at work"] += 1
        self.broken["errors logged"] += bot.output.count(" ERROR ")

    async def keep_busy(self):
        chance, cases = self.chance, Counter()
        while True:
            guild, kind = chance.choice(self.guilds), chance.random()
            cases[guild] += kind >= 0.45
            if kind < 0.3 or cases[guild] > 8:  # more would be a rush, which shares one card
                text = f"lesson {chance.randrange(16**12):x}"
                self.lessons[text] = slash(guild, "dechaff teach", text=text, category="spam")
            elif kind < 0.45:
                days = 100 + len(self.settings) / 4  # rising, so a later one may stand for it
                asked = slash(guild, "dechaff set", setting="strike_days", value=str(days))
                self.settings.append((days, asked))
            elif kind < 0.55:
                hijack(guild)
            else:
                guild.post(guild.member(), spam())
            await asyncio.sleep(chance.uniform(0, 0.06))

    async def kill_while_migrating(self):
        """The next start finishes the migration, unless it is killed too."""
        if self.stored_revision() == self.revision:
            old, self.revision = self.revision, str(max(9000, int(self.revision) + 1))
            versions = self.folder / "dechaff" / "store" / "migrations" / "versions"
            script = MIGRATION.format(old=old, new=self.revision)
            (versions / f"{self.revision}_rebuild.py").write_text(script)
        for backup in self.backups():
            backup.unlink()
        async with Process.command(self.discord, self.folder, "run") as bot:
            await bot.until(self.backups)
            await asyncio.sleep(self.chance.uniform(0, 0.08))
        done = self.stored_revision() == self.revision
        self.seen["kills just after a migration" if done else "kills inside a migration"] += 1

    def backups(self):
        return [path for path in self.folder.iterdir() if ".bak" in path.name]

    def stored_revision(self):
        return query(self.copy(), f"SELECT * FROM {VERSION_TABLE}")[0][0]

    def copy(self):
        """Look at a copy, so that the bot itself must recover from what the kill left."""
        copy = self.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for path in (self.folder / "dechaff.db", *self.folder.glob("dechaff.db-wal")):
            shutil.copy(path, copy)
        return copy

    def check_store(self):
        copy = self.copy()
        self.broken["damaged databases"] += query(copy, "PRAGMA integrity_check") != [("ok",)]
        learnt = {text for text, asked in self.lessons.items() if "Learned as" in asked.text}
        held = {text for (text,) in query(copy, "SELECT text FROM dechaff_lessons")}
        self.broken["lessons lost"] += len(learnt - held)
        changed = [
            (asked.guild.id, days)
            for days, asked in self.settings
            if asked.replies and "Undo" in asked.replies[-1].buttons
        ]
        values = dict(query(copy, "SELECT guild_id, value FROM dechaff_settings"))
        self.broken["settings lost"] += sum(float(values.get(id, 0)) < days for id, days in changed)
        deleted = {message.id for message in self.discord.messages.values() if message.deleted_at}
        filed = "SELECT m.id FROM dechaff_messages m JOIN dechaff_cases c ON c.id = m.case_id"
        self.broken["deleted without a case"] += len(deleted - {id for (id,) in query(copy, filed)})
        self.seen["lessons acknowledged"] = len(learnt)
        self.seen["settings acknowledged"] = len(changed)
        self.seen["messages deleted"] = len(deleted)
        self.seen["kills that left cases unfinished"] += not is_finished(copy)

    async def check_cards(self):
        async with Process.bot(self.discord, self.folder) as bot:
            await bot.until(lambda: is_finished(self.folder))
            await bot.idle()
        cards, shown = [card for guild in self.guilds for card in guild.cards], {}
        for card in cards:
            for id in re.findall(r"\nCase (\d+)$", card.text):
                shown.setdefault(int(id), []).append(card.sent_at)
        cases = [id for (id,) in query(self.folder, "SELECT id FROM dechaff_cases")]
        filed = [id for (id,) in query(self.folder, "SELECT id FROM dechaff_messages")]
        members = [member for guild in self.guilds for member in guild.members.values()]
        posts = [one for one in self.discord.messages.values() if one.author is not one.guild.me]
        self.seen["cases"] = len(cases)
        self.seen["adverts not yet recorded at a kill, and so left up"] = len(posts) - len(filed)
        self.broken["cases without a card"] += sum(id not in shown for id in cases)
        gaps = [later - first for times in shown.values() for first, later in pairwise(times)]
        self.seen["second cards once Discord had forgotten the first's nonce"] = sum(
            gap > NONCE_SECONDS for gap in gaps
        )
        self.broken["other second cards"] = sum(gap <= NONCE_SECONDS for gap in gaps)
        self.broken["cards out of date"] += sum("Still working" in card.text for card in cards)
        messages = self.discord.messages
        self.broken["recorded and left up"] += sum(not messages[id].deleted_at for id in filed)
        self.broken["timed out twice"] = sum(len(member.timeouts) > 1 for member in members)


async def main(kills=200, seed=0):
    start = time.monotonic()
    with TemporaryDirectory() as folder:
        async with Discord() as discord:
            trial = Trial(discord, Path(folder), seed)
            for number in range(kills):
                await (trial.kill_while_migrating() if number % 5 == 4 else trial.kill_at_work())
                trial.check_store()
                if number % 10 == 9 or number == kills - 1:
                    await trial.check_cards()
                print(f"{number + 1} of {kills}", end="\r", file=sys.stderr, flush=True)
    print(f"{kills} kills in {time.monotonic() - start:.0f} s")
    for heading, counts in (("Done", trial.seen), ("Broken", trial.broken)):
        print(heading, *(f"  {name}: {count:,}" for name, count in counts.items()), sep="\n")
    return trial.broken.total() > 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*map(int, sys.argv[1:]))))
