"""On textbook Bayes without the starter, so that no figure depends on the default model."""

import pytest

from dechaff.core.verdict import Action, Signal
from dechaff.service import preview
from dechaff.store.records import Status
from tests.cogs.panels import add_case, in_force
from tests.cogs.scene import said
from tests.cogs.teaching import run, store

TEXTBOOK = '[classifier]\nstarter = false\nmethod = "multinomial"'
PITCH, TALK = "buy cheap gold coins fast", "lovely weather here this morning"
QUESTION = "does anybody know where to buy some cheap gold"  # suspect, but no copy
NAMES = [f"{first}{second}o" for first in "bdfgkmpt" for second in "aeiou"]


@pytest.fixture
async def taught(scene):
    await scene.configure("flag_margin = 900\ndelete_margin = 1000", TEXTBOOK)
    await store(scene, [f"{PITCH} {name}" for name in NAMES])
    await store(scene, [f"{TALK} {name}" for name in NAMES], "normal")
    await scene.env.settle()
    return scene


def try_margin(scene, margin="2", setting="flag_margin", **options):
    return run(scene, "set", scene.admin, setting=setting, value=margin, **options)


async def test_it_counts_cases_and_chat_and_changes_nothing_until_applied(taught):
    for text in (PITCH, f"{PITCH} now", TALK):
        await add_case(taught, text)
    await add_case(taught, f"never {PITCH}", Status.OVERTURNED)
    await add_case(taught, PITCH, Status.OPEN)
    await add_case(taught, PITCH, Status.REMOVED)
    regular = taught.regular("old hand")
    await regular.send(taught.general, TALK)
    await regular.send(taught.general, QUESTION)

    shown = await try_margin(taught)
    text = said(shown)
    assert "900 → **2**" in text
    assert "2 more caught, 0 more wrongly removed" in text
    assert "Confirmed cases: 3 · flagged or removed 0 → 2, removed 0 → 0" in text
    assert "Overturned cases: 1 · flagged or removed 0 → 1" in text
    assert "Recent chat messages: 2 · flagged or removed 0 → 1" in text
    assert "small sample" in text
    assert "Nothing was changed" in said(await taught.press("Cancel", taught.admin, shown))
    assert (await in_force(taught)).flag_margin == 900

    done = await taught.press("Apply", taught.admin, await try_margin(taught))
    assert (await in_force(taught)).flag_margin == 2
    assert "0 more caught, 2 more wrongly removed" in said(
        await try_margin(taught, "2", "delete_margin")
    )
    assert "2 fewer caught" in said(await run(taught, "unset", taught.admin, setting="flag_margin"))
    await taught.press("Undo", taught.admin, done)
    assert (await in_force(taught)).flag_margin == 900


@pytest.mark.parametrize("most_lessons", [2000, 60])
async def test_a_case_is_scored_without_its_own_lesson(taught, monkeypatch, most_lessons):
    monkeypatch.setattr(preview, "MAX_LESSONS", most_lessons)
    unique = "quartermaster velvet trombones lighthouse zanzibar walrus equinox lanterns"
    await store(taught, [unique])
    await add_case(taught, unique)
    await add_case(taught, f"{PITCH} {NAMES[0]}")
    text = said(await try_margin(taught))
    assert "Confirmed cases: 2 · flagged or removed 0 → 1" in text
    assert ("other lessons" in text) == (most_lessons == 60)
    await add_case(taught, f"{unique} again")  # no lesson itself, so the live model scores it
    assert "Confirmed cases: 3 · flagged or removed 0 → 2" in said(await try_margin(taught))


async def test_only_what_the_change_reaches_counts(taught):
    area = taught.guild.create_category("Market")
    jobs = taught.guild.create_text_channel("jobs", category=area)
    await add_case(taught, PITCH, channel=jobs)
    await add_case(taught, PITCH)
    await add_case(taught, PITCH, signals=[Signal("spread", Action.DELETE)])
    assert "cases: 1 · flagged or removed 0 → 1" in said(await try_margin(taught, channel=area))
    await taught.press("Apply", taught.admin, await try_margin(taught, "800", channel=jobs))
    assert "cases: 3 · flagged or removed 1 → 2, removed 1 → 1" in said(await try_margin(taught))


async def test_without_regulars_it_uses_recent_posts(taught):
    assert "no reviewed cases or recent messages" in said(await try_margin(taught))
    await taught.stranger.send(taught.general, QUESTION)
    await taught.mod.send(taught.general, TALK)
    assert "Recent chat messages: 1 · flagged or removed 0 → 1" in said(await try_margin(taught))
    await taught.press("Apply", taught.admin, await try_margin(taught))
    await taught.member("seller").send(taught.general, f"{PITCH} today")
    assert taught.cards()
    assert "Recent chat messages: 1 ·" in said(await try_margin(taught, "2", "delete_margin"))


async def test_a_level_that_a_margin_outranks_says_so(taught):
    assert "outranks the level" in said(await run(taught, "set", setting="level", value="strict"))
