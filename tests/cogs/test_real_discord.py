"""What Discord sends and refuses, where simcord by itself does otherwise."""

import asyncio

import discord
import pytest

from tests.cogs.scene import ADVERT, FLAG_ONLY, ODDITY, SCAM, said
from tests.cogs.teaching import live, run, store

TITLE = SCAM[10:]


async def thread_of(scene, name="chat"):
    scene.env.backend.create_thread(scene.general.id, name, scene.stranger.id)
    await scene.env.settle()
    return scene.general.threads[-1]


async def change(scene, thread, **values):
    """As its owner would, with no sign of who did it."""
    with scene.env._bot_scope():
        await scene.env.bot.http.edit_channel(thread.id, **values)
    await scene.env.settle()


def used_by(user, installer):
    person = {"id": str(user.id), "username": "someone", "discriminator": "0", "avatar": None}
    owners = {"1": str(installer.id)}
    return {"id": "1", "type": 3, "user": person, "authorizing_integration_owners": owners}


def update_event(scene, message, **fields):
    """An update that is no edit, and so has no time of edit."""
    author = {"id": str(message.author_id), "username": "x", "discriminator": "0", "avatar": None}
    data = {
        **{"id": str(message.id), "channel_id": str(message.channel_id), "type": 0},
        **{"guild_id": str(scene.guild.id), "author": author, "content": message.content},
        **{"edited_timestamp": None, "pinned": False, "embeds": [], "attachments": []},
    }
    with scene.env._bot_scope():
        scene.env.bot._connection.parse_message_update(data | fields)
    return scene.env.settle()


async def test_an_archived_thread_is_reopened_to_delete_in_it(scene):
    await scene.configure(FLAG_ONLY)
    thread = await thread_of(scene)
    await scene.stranger.send(thread, ADVERT)
    await change(scene, thread, archived=True)
    scene.env.inject_error("DELETE", f"/channels/{thread.id}/messages/*", status=400, code=50083)
    assert "Deleted." in said(await scene.press("Confirm"))
    assert scene.texts(thread) == []
    assert not scene.env.backend.get_channel(thread.id).thread_metadata.archived


async def test_a_title_written_over_a_removed_one_is_scored(scene):
    thread = await thread_of(scene, TITLE)
    await change(scene, thread, name=f"{TITLE[:90]} now")
    assert scene.general.threads[0].name == "[removed]"
    await change(scene, thread, name="sorry, a question")
    assert scene.general.threads[0].name == "sorry, a question"


async def test_a_rename_that_is_rate_limited_holds_up_no_card(scene, monkeypatch):
    edit, tries = discord.Thread.edit, []

    async def limited(thread, **values):
        tries.append(values)
        await asyncio.sleep(1 if len(tries) == 1 else 0)
        return await edit(thread, **values)

    monkeypatch.setattr(discord.Thread, "edit", limited)
    monkeypatch.setattr(live("titles"), "PATIENCE_SECONDS", 0.2)
    await thread_of(scene, TITLE)
    await scene.pass_time(seconds=30)
    assert "trying again" in scene.card_text()
    assert len(tries) == 1
    await scene.pass_time(minutes=3)
    assert scene.general.threads[0].name == "[removed]"


async def test_a_thread_cannot_be_the_log_channel(scene):
    thread = await thread_of(scene)
    refused = await run(scene, "set", setting="log_channel", value=str(thread.id))
    assert "Pick a text channel" in said(refused)


@pytest.mark.parametrize(("minutes", "cards"), [(1, 1), (60, 0)])
async def test_a_preview_counts_only_while_its_message_is_new(scene, minutes, cards):
    url = "https://page.example/a"
    message = await scene.post(scene.stranger, content=url)
    await scene.pass_time(minutes=minutes)
    await update_event(scene, message, embeds=[{"type": "link", "url": url, "description": SCAM}])
    assert len(scene.cards()) == cards


async def test_a_rich_preview_at_another_address_is_not_the_members_own_words(scene):
    embed = {"type": "rich", "url": "https://birds.example/status/1", "description": ADVERT}
    await scene.post(scene.regular("ada"), content="https://fixed.example/1", embeds=[embed])
    assert len(scene.texts()) == 1
    assert not scene.cards() or "link preview" in scene.card_text()


async def test_an_apps_post_is_its_installers_whoever_pressed_the_button(scene):
    app, passer_by = scene.env.create_user("say", bot=True), scene.member("curious")
    made = used_by(passer_by, scene.stranger)
    await scene.post(app, content=SCAM, interaction_metadata=made, webhook_id=app.id)
    assert scene.texts() == []
    assert (await scene.case()).author_ids == [scene.stranger.id]


async def test_a_run_of_app_posts_costs_one_lookup(scene):
    app, made = scene.env.create_user("say", bot=True), used_by(scene.stranger, scene.stranger)
    scene.env.bot.get_guild(scene.guild.id)._members.pop(scene.stranger.id, None)
    for text in ("one", "two", "three"):
        scene.env.backend.create_message(
            scene.general.id, app.id, text, interaction_metadata=made, webhook_id=app.id
        )
    await scene.env.settle()
    assert len(scene.calls("GET", f"/members/{scene.stranger.id}")) == 1


async def test_a_channel_that_is_gone_is_not_asked_for_at_every_command(scene):
    await store(scene, [ODDITY], author=scene.stranger, channel=discord.Object(12345))
    for _ in range(3):
        assert "walrus" not in said(await run(scene, "lessons"))
    assert len(scene.calls("GET", "/channels/12345")) == 1


async def test_voice_chat_is_hidden_from_whoever_may_not_connect(scene):
    voice = scene.guild.create_voice_channel("staff")
    await scene.env.settle()
    with scene.env._bot_scope():
        channel = scene.env.bot.get_channel(voice.id)
        await channel.set_permissions(channel.guild.get_role(scene.mod_role.id), connect=False)
    await scene.post(scene.stranger, voice, SCAM)
    assert "nitro" not in scene.card_text()
    assert "cannot read" in said(await scene.press("Show text"))


async def test_a_thread_that_is_not_cached_still_follows_its_channel(scene):
    await scene.configure(f'mode = "enforce"\nexempt_channels = [{scene.general.id}]')
    thread = await thread_of(scene)
    await change(scene, thread, archived=True)
    (await scene.server()).settings_changed()
    assert scene.env.bot.get_channel(thread.id) is None
    await scene.post(scene.stranger, thread, SCAM)
    assert (scene.texts(thread), scene.cards()) == ([SCAM], [])


async def test_the_longest_timeout_allows_for_a_fast_clock(scene):
    await scene.configure('mode = "enforce"\nstrike_ladder = [40320]')
    await scene.stranger.send(scene.general, SCAM)
    case = await scene.case()
    assert 27.9 * 86_400 < case.penalties[0].timeout_given - case.case.at < 28 * 86_400 - 60


async def test_unloading_lets_a_command_finish_and_turns_new_ones_away(scene, monkeypatch):
    bot, teach = scene.env.bot, live("commands.teach")
    caution, unloading, order = teach.caution, [], []
    close = scene.desk.servers.db.close

    async def slow(*arguments):
        unloading.append(asyncio.create_task(bot.remove_cog("dechaff")))
        await asyncio.sleep(0.1)
        order.append("command")
        return await caution(*arguments)

    monkeypatch.setattr(teach, "caution", slow)
    monkeypatch.setattr(scene.desk.servers.db, "close", lambda: order.append("close") or close())
    for name in ("dechaff.watch", "dechaff.chores"):
        await bot.remove_cog(name)
    assert "Learned" in said(await run(scene, "teach", text=ODDITY, category="spam"))
    await asyncio.gather(*unloading)
    assert order == ["command", "close"]
    assert "restarting" in said(await run(scene, "status"))
