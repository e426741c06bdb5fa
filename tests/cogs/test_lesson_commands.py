import pytest

from tests.cogs.scene import ODDITY, said
from tests.cogs.teaching import (
    SECRET,
    fingerprints,
    labels,
    mark,
    pick,
    run,
    store,
    suggested,
    vault,
)


async def test_a_typed_lesson_counts_at_once_and_can_be_undone(scene):
    await store(scene, [SECRET], "normal")
    taught = await run(scene, "teach", text=ODDITY, category="Spam")
    assert "Learned as **spam**" in said(taught)
    assert "it is deleted" in said(taught)
    await scene.stranger.send(scene.general, ODDITY)
    assert scene.texts() == []

    assert "Lessons forgotten: 1" in said(await scene.press("Undo", on=taught))
    assert await scene.lessons() == {SECRET: "normal"}
    assert "it is allowed" in said(await run(scene, "teach", text=ODDITY, category="normal"))


async def test_a_new_name_makes_a_category(scene):
    assert await suggested(scene, "teach", "category", "Cults") == {"New category: cults": "cults"}
    assert "new category" in said(await run(scene, "teach", text=ODDITY, category="Cults"))
    assert (await suggested(scene, "teach", "category", "cul"))["cults"] == "cults"
    assert "already know" in said(await run(scene, "teach", text=ODDITY, category="cults"))


@pytest.mark.parametrize("name", ["not spam", "ham", "正常"])
async def test_other_words_for_normal_make_no_unwanted_category(scene, name):
    await run(scene, "teach", text=ODDITY, category=name)
    assert await scene.lessons() == {ODDITY: "normal"}


async def test_a_bad_lesson_is_refused_with_its_cause(scene):
    assert "no category name" in said(await run(scene, "teach", text="a", category="<@1>"))
    assert "needs some text" in said(await run(scene, "teach", text=" ", category="spam"))
    assert await scene.lessons() == {}


async def test_a_contradiction_warns_before_it_counts(scene):
    await store(scene, [ODDITY], "normal")
    warned = await run(scene, "teach", text=f"{ODDITY} again", category="spam")
    assert "say the opposite: 1" in said(warned)
    assert len(await scene.lessons()) == 1
    await scene.press("Teach anyway", on=warned)
    assert (await scene.lessons())[f"{ODDITY} again"] == "spam"


async def test_a_held_lesson_does_not_outlive_a_restart_and_says_so(scene):
    await store(scene, [ODDITY], "normal")
    warned = await run(scene, "teach", text=f"{ODDITY} again", category="spam")
    await scene.restart()
    assert "expired" in said(await scene.press("Teach anyway", on=warned))


async def test_forgetting_by_suggestion_or_by_exact_text(scene):
    await store(scene, [ODDITY, "100% 真人荷官", "1000 things"])
    [value] = (await suggested(scene, "forget", "text", "WALRUS purple")).values()
    forgotten = await run(scene, "forget", text=value)
    assert list(await suggested(scene, "forget", "text", "100%")) == ["spam · 100% 真人荷官"]
    await run(scene, "forget", text="100% 真人荷官")
    assert list(await scene.lessons()) == ["1000 things"]
    assert "no such lesson" in said(await run(scene, "forget", text="1000"))

    await scene.restart()
    await scene.press("Undo", on=forgotten)
    assert ODDITY in await scene.lessons()


async def test_a_fingerprint_is_listed_forgotten_and_brought_back(scene):
    await mark(scene)
    assert "Fingerprint of a message, case 1" in said(await run(scene, "lessons"))
    assert "Nothing matches" in said(await run(scene, "lessons", only="lesson"))
    [value] = (await suggested(scene, "forget", "text", "1")).values()
    forgotten = await run(scene, "forget", text=value)
    assert "Fingerprints forgotten: 1" in said(forgotten)
    assert await fingerprints(scene) == []

    assert "brought back: 1" in said(await scene.press("Undo", on=forgotten))
    await scene.member("other").send(scene.general, ODDITY)
    assert scene.texts() == []


async def test_a_fingerprint_stays_gone_once_its_ruling_is_undone(scene):
    ruled = await mark(scene)
    forgotten = await run(scene, "forget", text=ODDITY)
    await scene.press("Undo", on=ruled)
    assert "Nothing to undo" in said(await scene.press("Undo", on=forgotten))
    assert await fingerprints(scene) == []


async def test_lessons_are_filtered_and_paged(scene):
    assert "No lessons yet" in said(await run(scene, "lessons"))
    await store(scene, [f"walrus number {n}" for n in range(11)])
    await run(scene, "teach", text="a walrus of my own", category="normal")
    await run(scene, "teach", text="something else", category="normal")

    first = await run(scene, "lessons", search="walrus", category="spam")
    assert "fingerprints: 11" in said(first)
    assert labels(first) == ["Next"]
    seen = said(first)
    second = await scene.press("Next", on=first)
    assert labels(second) == ["Previous"]
    assert all(f"number {n}\n" in seen + said(second) for n in range(11))
    assert "Page 1 of 2" in said(await scene.press("Previous", on=second))
    assert "fingerprints: 2" in said(await run(scene, "lessons", moderator=scene.mod))


async def test_a_listed_lesson_is_relabelled_and_forgotten(scene):
    await store(scene, [ODDITY])
    moved = await pick(scene, await pick(scene, await run(scene, "lessons"), "1."), "normal")
    assert "from **spam** to **normal**" in said(moved)
    assert await scene.lessons() == {ODDITY: "normal"}
    await scene.press("Undo", on=moved)
    assert await scene.lessons() == {ODDITY: "spam"}

    gone = await scene.press("Forget", on=await pick(scene, await run(scene, "lessons"), "1."))
    assert "No lessons yet" in said(await scene.press("Back to the list", on=gone))


async def test_relabelling_warns_of_a_contradiction(scene):
    await store(scene, [ODDITY, f"{ODDITY} again"])
    warned = await pick(scene, await pick(scene, await run(scene, "lessons"), "1."), "normal")
    assert set((await scene.lessons()).values()) == {"spam"}
    await scene.press("Teach anyway", on=warned)
    assert set((await scene.lessons()).values()) == {"spam", "normal"}


async def test_lessons_are_shown_inert(scene):
    text = "@everyone **look** https://shop.example/buy"
    for reply in (
        await run(scene, "teach", text=text, category="spam"),
        await run(scene, "lessons"),
        await pick(scene, await run(scene, "lessons"), "1."),
        await run(scene, "test", text=text),
        await run(scene, "forget", text=text),
    ):
        assert "look" in said(reply)
        assert "@everyone" not in said(reply)
        assert "https://" not in said(reply)


async def test_lessons_from_a_closed_channel_leave_no_trace(scene):
    await store(scene, [SECRET], author=scene.stranger, channel=vault(scene))
    await store(scene, [ODDITY])
    assert "fingerprints: 1" in said(await run(scene, "lessons"))
    assert "Nothing matches" in said(await run(scene, "lessons", search="trombones"))
    assert await suggested(scene, "forget", "text", "trombones") == {}
    assert "no such lesson" in said(await run(scene, "forget", text=SECRET))
    assert "trombones" in said(await run(scene, "lessons", scene.admin))
    assert await suggested(scene, "forget", "text", "trombones", scene.admin)


async def test_a_trial_explains_and_changes_nothing(scene):
    await store(scene, [ODDITY])
    await store(scene, [SECRET], "normal")
    answer = said(await run(scene, "test", text=ODDITY))
    assert answer.startswith("Delete · spam")
    assert f"<@{scene.admin.id}>" in answer
    assert await scene.case() is None


async def test_members_get_neither_answers_nor_suggestions(scene):
    await store(scene, [ODDITY])
    for command, options in {
        "teach": {"text": SECRET, "category": "spam"},
        "forget": {"text": ODDITY},
        "lessons": {},
        "test": {"text": ODDITY},
    }.items():
        assert "for moderators" in said(await run(scene, command, scene.stranger, **options))
    for command, option in [("teach", "category"), ("forget", "text"), ("lessons", "category")]:
        assert await suggested(scene, command, option)
        assert await suggested(scene, command, option, actor=scene.stranger) == {}
    assert await scene.lessons() == {ODDITY: "spam"}
