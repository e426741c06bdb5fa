"""Why Discord will not let the bot in, in words that say what to do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import discord

from dechaff.cogs.places import CALL_FAILED
from dechaff.core.errors import DechaffError

_PORTAL = "https://discord.com/developers/applications"
WRONG_TOKEN = (
    f"Discord refused the token in DISCORD_TOKEN. Open your application at {_PORTAL}, choose Bot, "
    "then Reset Token, and use that: the client secret and the public key are not it"
)
NO_INTENT = (
    f"the bot may not read messages. Open your application at {_PORTAL}, choose Bot, and turn on "
    "Message Content Intent"
)
_MORE_SHARDS = 4011
_CLOSE_CODES = {
    4004: WRONG_TOKEN,
    4010: "Discord refused the shards: check --shard-ids and --shard-count",
    _MORE_SHARDS: "Discord needs more shards: raise --shard-count, or start without it",
}


class Unreachable(DechaffError):
    """Discord did not answer. Trying again later may work."""


def read_token() -> str:
    token = os.environ.get("DISCORD_TOKEN", "").strip().strip("\"'").removeprefix("Bot ")
    if not token:
        raise DechaffError(
            f"DISCORD_TOKEN is not set. Make an application at {_PORTAL}, choose Bot, then Reset "
            "Token, and put the token in that environment variable. `dechaff demo` needs none"
        )
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise DechaffError("DISCORD_TOKEN holds spaces or odd characters: copy the token again")
    return token


@contextmanager
def explaining_refusals() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise DechaffError(WRONG_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise DechaffError(NO_INTENT) from None
    except discord.ConnectionClosed as error:
        other = f"Discord closed the connection for good, with code {error.code}"
        kind = Unreachable if error.code == _MORE_SHARDS else DechaffError  # a start asks how many
        raise kind(_CLOSE_CODES.get(error.code, other)) from None
    except (*CALL_FAILED, discord.GatewayNotFound) as error:
        cause = f"HTTP {error.status}" if isinstance(error, discord.HTTPException) else "no answer"
        raise Unreachable(
            f"cannot reach Discord ({cause}): check the network and https://discordstatus.com"
        ) from None
