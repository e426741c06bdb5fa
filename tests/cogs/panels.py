"""Working the settings panels, and cases to preview and count."""

import discord
from simcord.backend.models import Overwrite

from dechaff.core.post import Post
from dechaff.core.verdict import Action
from dechaff.service.filing import new_message
from dechaff.store import cases, guilds
from dechaff.store.records import Case, Status
from tests.cogs.teaching import controls


async def choose(actor, result, id_part, value):
    ids = [control["custom_id"] for control in controls(result) if control["type"] != 2]
    [custom_id] = [each for each in ids if id_part in each.split(":")]
    return await actor.select(result.response, [value], custom_id=custom_id)


async def in_force(scene, channel=None):
    server = await scene.server()
    return (server.rules_in(channel.id) if channel else server.rules()).settings


def permit(scene, channel, target, **permissions):
    allow, deny = discord.PermissionOverwrite(**permissions).pair()
    overwrite = Overwrite(target_id=target.id, type=0, allow=allow.value, deny=deny.value)
    scene.env.backend.set_overwrite(channel.id, overwrite)


async def add_case(scene, text, status=Status.CONFIRMED, channel=None, days_ago=0, **fields):
    now, channel = scene.desk.servers.clock(), channel or scene.general
    usual = {"action": Action.FLAG, "enforced": False, "category": "spam", "language": "en"}
    case = Case(
        guild_id=scene.guild.id,
        at=now - days_ago * 86_400,
        channel_id=channel.id,
        margin=0,
        doubt=0,
        words=[],
        status=status,
        card_due=False,
        expires_at=now + 86_400,
        **{**usual, "signals": [], **fields},
    )
    async with scene.desk.servers.db.write() as db:
        await guilds.ensure(db, scene.guild.id)
        await cases.add(db, case)
        post = Post(text, case.id, channel.id, scene.stranger.id)
        await cases.put_messages(db, [new_message(case.id, post)])
