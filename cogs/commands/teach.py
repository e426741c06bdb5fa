"""/dechaff teach: one typed lesson."""

from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.lesson_replies import confirm, effects, keep, kept, quoted
from dechaff.cogs.suggestions import any_category, chosen_category
from dechaff.core.lesson import NORMAL, Lesson
from dechaff.core.post import Post
from dechaff.core.verdict import Action
from dechaff.locales import N_
from dechaff.service import teaching
from dechaff.service.cautions import caution
from dechaff.store import lessons

_FROM_NOW = {
    Action.ALLOW: N_("If a stranger posts it here, it is allowed."),
    Action.FLAG: N_("If a stranger posts it here, it is flagged."),
    Action.DELETE: N_("If a stranger posts it here, it is deleted in enforce mode."),
}


@app_commands.command(description="Teach me an example of a category, or of normal chat")
@app_commands.describe(
    text="The example message", category="Pick one, or type a new name to make a category"
)
@app_commands.autocomplete(category=any_category)
@attended(Need.MODERATOR)
async def teach(caller: Caller, text: str, category: str) -> None:
    t, lesson = caller.t, Lesson(text, chosen_category(caller, category))
    if not text.strip():
        raise Refusal(t("A lesson needs some text."))
    if warning := await caution(caller.servers, caller.guild.id, lesson):
        lines = [t("⚠ Not learned yet."), quoted(text), *wording.cautions(t, warning)]
        anyway = button(t("Teach anyway"), "teach_typed", keep(caller, lesson))
        await caller.reply("\n".join(lines), view=view_of(anyway))
    else:
        await _learn(caller, lesson)


@pressed("teach_typed")
@attended(Need.MODERATOR)
async def teach_anyway(caller: Caller, token: str) -> None:
    await _learn(caller, kept(caller, token, Lesson))


async def _learn(caller: Caller, lesson: Lesson) -> None:
    t, server, by = caller.t, caller.server, caller.member.id
    is_new = lesson.label not in server.detector.model.categories
    stored = lessons.stored(lesson, by, caller.servers.clock())
    taught = await teaching.teach(caller.servers, server.id, by, [stored])
    category = wording.category(t, lesson.label)
    lines = [
        t("Learned as **{category}**.", category=category)
        if taught.edits
        else t("I already know that as **{category}**.", category=category),
        quoted(lesson.text),
        *effects(t, (), len(taught.fingerprints)),
    ]
    if is_new:
        lines.append(t("That is a new category. A few more examples will help me tell it apart."))
    here = caller.interaction.channel_id or 0
    verdict = server.detector.judge(Post(lesson.text), server.rules_in(here))
    lines.append(t(_FROM_NOW[verdict.action]))
    if (verdict.action == Action.ALLOW) != (lesson.label == NORMAL):
        lines.append(t("`/dechaff test` shows why. More examples, of normal chat too, will help."))
    await confirm(caller, taught, lines)
