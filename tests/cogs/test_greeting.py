import discord

from tests.cogs.teaching import live


async def join(env, guild):
    """simcord announces every server as one that the bot was in already."""
    await env.settle()
    with env._bot_scope():
        env.bot.dispatch("guild_join", env.bot.get_guild(guild.id))
    await env.settle()


async def test_it_says_once_how_to_begin_where_it_may_speak(env):
    guild = env.create_guild()
    mute = {guild.default_role: discord.PermissionOverwrite(send_messages=False)}
    rules = guild.create_text_channel("rules", overwrites=mute)
    general = guild.create_text_channel("general")
    await join(env, guild)
    await join(env, guild)
    [greeting] = general.history()
    assert "/dechaff setup" in greeting.content
    assert "remove nothing" in greeting.content
    assert not rules.history()


async def test_a_configured_server_is_greeted_in_its_log_and_told_of_enforcing(scene):
    await join(scene.env, scene.guild)
    assert "already set to remove spam" in scene.texts(scene.log)[0]
    assert not scene.texts()


async def test_a_greeting_that_had_nowhere_to_go_is_not_spent(env):
    guild = env.create_guild()
    await join(env, guild)
    general = guild.create_text_channel("general")
    await join(env, guild)
    assert len(general.history()) == 1


async def test_servers_that_invited_it_while_it_was_offline_are_greeted_a_few_at_a_time(scene):
    env = scene.env
    old = env.create_guild().create_text_channel("general")
    await env.bot.unload_extension("dechaff.cogs")
    env.backend.clock.advance(30 * 86_400)
    await env.bot.load_extension("dechaff.cogs")
    rooms = [env.create_guild().create_text_channel("general") for _ in range(7)]
    await scene.restart()
    await scene.chores()
    assert sum(len(room.history()) for room in rooms) == live("greeting").AT_ONCE
    for _ in range(2):
        await scene.pass_time(minutes=11)
    assert [len(room.history()) for room in rooms] == [1] * 7
    assert not old.history()


async def test_a_server_that_is_set_up_is_not_greeted_late(scene):
    guild = scene.env.create_guild()
    general = guild.create_text_channel("general")
    role = guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
    admin = guild.add_member(scene.env.create_user("boss"), roles=[role])
    await admin.slash(general, "dechaff setup", mode="enforce")
    await scene.restart()
    await scene.chores()
    assert not (general.history() or scene.texts() or scene.texts(scene.log))
