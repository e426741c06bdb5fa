"""Lessons to test with, and a channel that the moderator cannot read."""

import sys

import discord

from dechaff.core.lesson import Lesson
from dechaff.service import teaching
from dechaff.store import lessons, marks
from tests.cogs.scene import ODDITY, said

SECRET = "the quartermaster hides eleven velvet trombones behind the lighthouse each tuesday"
LEARNING = "learn_from_members = true"


def run(scene, command, actor=None, /, **options):
    return (actor or scene.mod).slash(scene.general, f"dechaff {command}", **options)


async def suggested(scene, command, option, typed="", actor=None):
    choices = await (actor or scene.mod).autocomplete(
        scene.general, f"dechaff {command}", option, typed
    )
    return {choice["name"]: choice["value"] for choice in choices}


def controls(result):
    return [control for row in result.response.components for control in row["components"]]


def labels(result):
    return [control["label"] for control in controls(result) if "label" in control]


async def pick(scene, result, starting, actor=None):
    options = [option for control in controls(result) for option in control.get("options", ())]
    value = next(option["value"] for option in options if option["label"].startswith(starting))
    return await (actor or scene.mod).select(result.response, [value])


async def store(scene, texts, label="spam", author=None, channel=None):
    servers, origin = scene.desk.servers, (author and author.id, channel and channel.id)
    taught = [
        lessons.stored(Lesson(text, label), scene.admin.id, servers.clock(), *origin)
        for text in texts
    ]
    await teaching.teach(servers, scene.guild.id, scene.admin.id, taught)


def vault(scene):
    """A channel that the admin can read, and the moderator cannot."""
    return scene.guild.create_text_channel(
        "vault",
        overwrites={
            scene.guild.default_role: discord.PermissionOverwrite(view_channel=False),
            scene.admin_role: discord.PermissionOverwrite(view_channel=True),
            scene.guild.me: discord.PermissionOverwrite(view_channel=True),
        },
    )


async def mark(scene, text=ODDITY, author=None):
    message = await (author or scene.stranger).send(scene.general, text)
    return await scene.mod.context_menu(scene.general, "Mark unwanted", message)


async def fingerprints(scene):
    async with scene.desk.servers.db.read() as db:
        return await marks.load(db, scene.guild.id)


def downloads(scene, result):
    """The files of a private reply and its follow-ups, by name."""
    said(result)
    replies = (result.response, *result.followups)
    files = [file for reply in replies if reply for file in reply.attachments]
    return {file.filename: scene.env.backend.cdn.get(file.url) for file in files}


def live(module):
    """The extension's modules are imported anew with each load."""
    return sys.modules[f"dechaff.cogs.{module}"]
