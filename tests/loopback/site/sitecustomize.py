"""Points discord.py at the loopback Discord, or ends the process: never the real service."""

import os
import sys


def repoint(base):
    import socket

    import discord
    import yarl

    addresses = (
        (discord.http.Route, "BASE", f"{base}/api"),
        (discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"{base}/gateway")),
        (discord.Asset, "BASE", base),
    )
    for holder, name, address in addresses:
        getattr(holder, name)  # fails if a release of discord.py has renamed it
        setattr(holder, name, address)

    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost", "::1"):
            raise socket.gaierror(socket.EAI_NONAME, "tests reach nothing but loopback")
        return look_up(host, *arguments, **options)

    socket.getaddrinfo = loopback_only


def hurry():
    """discord.py waits two seconds for more servers before it says that it is ready."""
    from discord.state import ConnectionState

    create = ConnectionState.__init__
    ConnectionState.__init__ = lambda self, **options: create(
        self, **options, guild_ready_timeout=0.2
    )


try:
    repoint(os.environ["LOOPBACK_DISCORD"])
    if os.environ.get("LOOPBACK_HURRY"):
        hurry()
    del os.environ["PYTHONPATH"]  # the picture decoder's process has no use for discord.py
except BaseException as error:  # Python would print it and carry on
    print(f"cannot repoint discord.py: {error!r}", file=sys.stderr, flush=True)
    os._exit(70)
