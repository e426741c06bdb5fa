"""The Appeal button. It needs no direct messages, and also works from one."""

from contextlib import suppress

import discord

from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Refusal, answering_errors, whisper
from dechaff.cogs.controls import button, control_id, view_of
from dechaff.cogs.desk import Desk
from dechaff.cogs.inert import inert
from dechaff.cogs.places import CALL_FAILED, NO_PINGS
from dechaff.locales import translator
from dechaff.service import referrals
from dechaff.store.records import CaseFile, Status

_MAX_REASON = 500


async def _own_case(interaction: discord.Interaction, guild_id: str) -> CaseFile:
    t, servers = translator(interaction.locale.value), Desk.of(interaction.client).servers
    await interaction.response.defer(ephemeral=True, thinking=True)
    file = await referrals.appealable(servers, int(guild_id), interaction.user.id)
    if file is None:
        raise Refusal(t("No message of yours is removed."))
    if file.case.appealed_by and file.case.status != Status.OPEN:
        raise Refusal(t("The moderators looked again after your appeal. It stays removed."))
    if file.case.appealed_by:
        raise Refusal(t("This case has already been appealed, and the moderators have been told."))
    return file


@pressed("appeal")
async def show_removed(interaction: discord.Interaction, guild_id: str) -> None:
    t = translator(interaction.locale.value)
    async with answering_errors(interaction):
        file = await _own_case(interaction, guild_id)
        own = next(m for m in file.messages if m.author_id == interaction.user.id and not m.present)
        heading = t(
            "This message of yours in {channel} was removed:", channel=f"<#{own.channel_id}>"
        )
        await interaction.edit_original_response(
            content=f"{heading}\n>>> {inert(own.text, 1500) or '…'}",
            view=view_of(
                button(
                    t("Ask the moderators to look again"),
                    "appeal_form",
                    guild_id,
                    style=discord.ButtonStyle.primary,
                )
            ),
            allowed_mentions=NO_PINGS,
        )


@pressed("appeal_form")
async def ask_reason(interaction: discord.Interaction, guild_id: str) -> None:
    t = translator(interaction.locale.value)
    form = discord.ui.Modal(title=t("Appeal"), custom_id=control_id("appeal_sent", guild_id))
    reason: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
        custom_id="reason",
        style=discord.TextStyle.paragraph,
        required=False,
        max_length=_MAX_REASON,
    )
    form.add_item(discord.ui.Label(text=t("Anything they should know?"), component=reason))
    form.stop()  # its answer comes to the handler below, even after a restart
    await interaction.response.send_modal(form)


@pressed("appeal_sent")
async def record_appeal(interaction: discord.Interaction, guild_id: str, reason: str = "") -> None:
    t, desk = translator(interaction.locale.value), Desk.of(interaction.client)
    async with answering_errors(interaction):
        file = await _own_case(interaction, guild_id)
        case_id = await referrals.appeal(
            desk.servers, file.case, interaction.user.id, reason[:_MAX_REASON]
        )
        if case_id == file.case.id and file.case.card_id and file.case.card_channel_id:
            # The new card takes its place. Left behind, it would escape expiry and erasure.
            home = interaction.client.get_partial_messageable(file.case.card_channel_id)
            with suppress(*CALL_FAILED):
                await home.get_partial_message(file.case.card_id).delete()
        # Direct messages reach shard 0. Another shard's process finds the card due by itself.
        if (guild := interaction.client.get_guild(int(guild_id))) and not guild.unavailable:
            desk.board.refresh(guild, {file.case.id, case_id or file.case.id})
        await whisper(interaction, t("Your appeal has gone to the moderators."))
