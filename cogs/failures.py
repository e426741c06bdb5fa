"""Why Discord would not do something. The codes are stored; the words say how to mend it."""

import discord

from dechaff.cogs.places import is_passing
from dechaff.locales import N_

RETRYING = "retrying"

REASONS = {
    "no_manage_messages": N_("I need Manage Messages in that channel."),
    "no_manage_threads": N_("I need Manage Threads in that channel."),
    "no_send_messages": N_("I need Send Messages in that channel."),
    "no_moderate_members": N_("I need Timeout Members, and my role must be above theirs."),
    "administrator": N_("Discord lets nobody time out an owner or administrator."),
    "left": N_("They are no longer in the server."),
    "no_channel": N_("The channel is gone, or hidden from me."),
    "archived": N_("The thread is archived or locked. Reopen it first."),
    "two_factor": N_("This server requires 2FA of moderators, so my owner's account needs it on."),
    "refused": N_("Discord refused."),
    RETRYING: N_("Discord did not answer. I am trying again."),
}
_BY_CODE = {
    10003: "no_channel",
    10007: "left",
    50083: "archived",
    160005: "archived",
    60003: "two_factor",
}


def failure(error: BaseException, if_forbidden: str) -> str:
    if is_passing(error) or not isinstance(error, discord.HTTPException):
        return RETRYING
    return _BY_CODE.get(error.code, if_forbidden if error.status == 403 else "refused")
