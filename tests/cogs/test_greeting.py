import discord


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
