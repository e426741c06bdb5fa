"""A server's first week, on the default settings and with no config file to speak of."""

import json

from tests.cogs.panels import choose
from tests.cogs.scene import ADVERT, ODDITY, SCAM, Scene, said
from tests.cogs.teaching import downloads, run

CHAT = ["morning all", "今晚一起打游戏吗", "does anyone know why my second world will not load?"]
CHINESE_SCAM = (
    "澳门线上赌场，注册就送888彩金，百家乐稳赚不赔，加微信 vip888 立即领取 https://dubo.example"
)
RECIPE = (
    "my grandmother folds toasted walnuts and orange zest into the dough before the second rise"
)


async def test_a_first_week(env, tmp_path, caplog):
    scene = Scene(env, tmp_path / "config.toml")
    admin, general = scene.admin, scene.general
    ada, bo = scene.regular("ada"), scene.regular("bo")
    junior = scene.member("junior", roles=[scene.mod_role])

    async def next_day():
        await scene.pass_time(days=1)
        cards = len(scene.cards())
        for text in CHAT:
            await bo.send(general, text)
        assert (scene.texts()[-3:], len(scene.cards())) == (CHAT, cards)

    # Monday: set up, and watch.
    panel = await run(scene, "setup", admin)
    panel = await choose(admin, panel, "log_channel", scene.log)
    assert scene.log.mention in said(panel)
    assert "Watching" in said(await run(scene, "status"))
    await scene.stranger.send(general, SCAM)
    await scene.member("tout").send(general, CHINESE_SCAM)
    assert scene.texts()[-2:] == [SCAM, CHINESE_SCAM]
    assert [card.embeds[0].title.split(" · ")[0] for card in scene.cards()] == ["Would delete"] * 2

    # Tuesday: review, then enforce.
    await next_day()
    page = await run(scene, "review")
    for _ in range(2):
        page = await scene.press("Next case", on=await scene.press("Confirm", on=page))
    assert "Nothing is waiting" in said(page)
    assert {SCAM, CHINESE_SCAM}.isdisjoint(scene.texts())
    assert "Manage Server" in said(await run(scene, "setup", mode="enforce"))
    await run(scene, "setup", admin, mode="enforce")
    await run(scene, "set", admin, setting="notice", value="channel")
    await scene.member("pedlar").send(general, SCAM.replace("3 months", "a year"))
    assert not any("nitro" in text for text in scene.texts())

    # Wednesday: a regular's account is stolen.
    await next_day()
    rooms, cards = scene.channels(5), len(scene.cards())
    await scene.at_once((ada, room, ADVERT) for room in rooms)
    assert not any(ADVERT in scene.texts(room) for room in rooms)
    assert (len(scene.cards()), scene.timed_out(ada)) == (cards + 1, True)
    await scene.press("Confirm")

    # Thursday: a bad lesson removes an honest message, whose author appeals after a restart.
    await next_day()
    await run(scene, "teach", text=ODDITY, category="spam")
    await run(scene, "teach", junior, text=RECIPE, category="spam")
    await bo.send(general, RECIPE, attachments=[("loaf.bin", b"crumb")])
    assert RECIPE not in scene.texts()
    await scene.restart()
    shown = await bo.click(general.last_message, label="Appeal")
    form = await scene.press("Ask the moderators to look again", bo, shown)
    await bo.submit_modal(form, {"reason": "It is only bread"})
    assert "It is only bread" in scene.card_text()
    assert f"**spam**, from {junior.mention}" in said(await scene.press("Why?"))
    assert "The strike is cleared" in said(await scene.press("Not spam"))
    repost = general.last_message
    assert bo.mention in repost.content
    assert repost.content.endswith(RECIPE)
    assert [env.backend.cdn.get(file.url) for file in repost.attachments] == [b"crumb"]

    # Friday: that moderator's lessons are rolled back, and nobody else's.
    await next_day()
    preview = await run(scene, "rollback", moderator=junior, since=72)
    assert RECIPE in await scene.lessons()
    await scene.press("Roll back", on=preview)
    assert await scene.lessons() == {ODDITY: "spam"}
    await bo.send(general, RECIPE + " of course")
    assert scene.texts()[-1] == RECIPE + " of course"
    assert "Rolled back" in said(await run(scene, "log"))

    # The weekend: figures, and an export.
    await next_day()
    figures = await run(scene, "stats", days=7)
    assert "1 overturned" in said(figures)
    assert list(downloads(scene, figures)) == ["stats.png"]
    (exported,) = downloads(scene, await run(scene, "export")).values()
    rows = map(json.loads, exported.splitlines())
    assert [(row["text"], row["label"]) for row in rows] == [(ODDITY, "spam")]
    assert not [record for record in caplog.records if record.exc_info]
