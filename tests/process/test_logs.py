"""Errors quote what they choked on. The log must not."""

from tests.loopback import Process

CARELESS = """
import asyncio, logging, sys
from dechaff.runner.logs import log_to_stderr

text, token = sys.argv[1:]
log_to_stderr(token)

async def choke():
    try:
        int(text)
    except ValueError as error:
        raise KeyError(text) from error

async def main():
    asyncio.create_task(choke())
    asyncio.get_running_loop().call_soon(int, text)
    await asyncio.sleep(0.01)
    logging.getLogger("discord.gateway").debug(text)
    logging.getLogger("discord.http").warning("Bot %s", token)

asyncio.run(main())
"""


async def test_text_and_token_stay_out_of_the_log(discord, tmp_path):
    arguments = ("-c", CARELESS, "private words", discord.token)
    async with Process.python(discord, tmp_path, *arguments) as process:
        assert await process.exit_code() == 0
    for wanted in ("KeyError", "Caused by: ValueError", "in choke", "Bot [token]"):
        assert wanted in process.output
    assert "private" not in process.output
    assert discord.token not in process.output
