"""Two processes on one PostgreSQL database, each with a shard."""

from contextlib import AsyncExitStack

from tests.loopback import Discord, Process
from tests.process.scene import assert_handled_once, configure, hijack
from tests.store.conftest import postgres_url  # noqa: F401 - a fixture


async def test_one_is_killed_and_restarted_while_the_other_goes_on(postgres_url, tmp_path):  # noqa: F811
    async with Discord(shard_count=2) as discord, AsyncExitStack() as stack:
        guilds = [discord.add_guild(channels=5, shard=shard) for shard in (0, 1)]
        configure(tmp_path, discord, top=f'database = "{postgres_url}"')

        def start(shard):
            options = ("--shard-ids", shard, "--shard-count", 2, "--metrics-port", 0)
            return stack.enter_async_context(Process.command(discord, tmp_path, "run", *options))

        steady, doomed = await start(0), await start(1)  # both find the database empty
        await steady.says("Servers: 1")
        await doomed.says("Servers: 1")
        with discord.holding("send_message"):
            regular, messages = hijack(guilds[1])
            await doomed.until(lambda: all(message.deleted_at for message in messages))
            await doomed.until(lambda: regular.timeouts)
            doomed.kill()
            await doomed.exit_code()
        meanwhile = hijack(guilds[0])
        await steady.idle()
        assert_handled_once(guilds[0], *meanwhile)

        restarted = await start(1)
        done = ("Deleted 5 of 5", "Timed out")
        await restarted.until(
            lambda: guilds[1].cards and all(part in guilds[1].cards[0].text for part in done)
        )
        assert [await process.stop() for process in (steady, restarted)] == [0, 0]
    assert (len(guilds[1].cards), len(regular.timeouts)) == (1, 1)
    assert len(discord.calls_to("sync_commands")) == 1
    assert "ERROR" not in steady.output + restarted.output
