"""/dechaff pause and /dechaff resume."""

from discord import app_commands

from dechaff.cogs import tuning
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import view_of
from dechaff.service.preview import proposed


@app_commands.command(description="Stop screening everywhere, until /dechaff resume")
@attended(Need.MODERATOR)
async def pause(caller: Caller) -> None:
    t = caller.t
    if caller.server.overrides.get(0, {}).get("paused"):
        raise Refusal(t("I am already paused. `/dechaff resume` starts me again."))
    applied = await tuning.apply(caller, 0, {"paused": True})
    await caller.reply(
        t("**Paused everywhere.** I screen nothing until `/dechaff resume`."),
        view=view_of(applied.undo),
    )


@app_commands.command(description="Start screening again after a pause")
@attended(Need.MODERATOR)
async def resume(caller: Caller) -> None:
    t, server = caller.t, caller.server
    if not server.rules().settings.paused:
        raise Refusal(t("The server is not paused. `/dechaff status` shows what I am doing."))
    file_pauses = proposed(server, (), 0, {"paused": None}).paused
    applied = await tuning.apply(caller, 0, {"paused": False if file_pauses else None})
    await caller.reply(
        t("**I am screening again.**") + "\n" + applied.text, view=view_of(applied.undo)
    )
