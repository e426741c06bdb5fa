from tests.loopback import Process
from tests.loopback.world import MANAGE_MESSAGES
from tests.process.scene import configure


async def test_every_problem_is_named_and_nothing_is_made(discord, tmp_path):
    guild = discord.add_guild()
    guild.bot_permissions &= ~MANAGE_MESSAGES
    discord.message_content = False
    configure(tmp_path, discord, "[guilds.5]")
    async with Process.command(discord, tmp_path, "doctor") as doctor:
        assert await doctor.exit_code() == 1
    for advice in ("Message Content Intent", "not in server 5", "#room-0", "3 problems"):
        assert advice in doctor.output
    assert [path.name for path in tmp_path.iterdir()] == ["config.toml"]


async def test_a_damaged_database_does_not_hide_a_missing_token(discord, tmp_path):
    (tmp_path / "dechaff.db").write_text("someone's notes\n" * 100)
    async with Process.command(discord, tmp_path, "doctor", DISCORD_TOKEN="") as doctor:
        assert await doctor.exit_code() == 1
    assert "not a SQLite file" in doctor.output
    assert "DISCORD_TOKEN is not set" in doctor.output
