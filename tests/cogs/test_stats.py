import io
from collections import Counter

import pytest
from PIL import Image

from dechaff.cogs.chart import draw
from dechaff.core.verdict import Action
from dechaff.locales import translator
from dechaff.service.stats import Outcomes, Stats
from dechaff.store.records import Status
from tests.cogs.panels import add_case
from tests.cogs.scene import said
from tests.cogs.teaching import downloads, run

DELETED = {"action": Action.DELETE, "enforced": True}


async def test_the_figures_by_period_category_and_language(scene):
    await scene.stranger.send(scene.general, "morning all")
    await scene.stranger.send(scene.general, "今晚一起打游戏吗")
    await add_case(scene, "a", label="scam", **DELETED)
    await add_case(scene, "b", Status.OVERTURNED, label="normal", **DELETED)
    await add_case(scene, "c", Status.OPEN, action=Action.DELETE)  # in watch mode
    await add_case(scene, "d", Status.OVERTURNED, language="zh", days_ago=10)
    await add_case(scene, "e", action=Action.ALLOW)
    await add_case(scene, "f", days_ago=100)

    result = await run(scene, "stats")
    for expected in (
        "last 30 days: **2**",
        "Cases: 2 flagged, 2 removed, 2 overturned",
        "- spam: 2 flagged, 1 removed, 2 overturned\n- scam: 0 flagged, 1 removed, 0 overturned",
        "removed by moderators: 1",
        "English: 50% (1/2)",
        "Chinese: 100% (1/1)",
    ):
        assert expected in said(result)
    picture = Image.open(io.BytesIO(downloads(scene, result)["stats.png"]))
    assert picture.height > picture.width
    week = await scene.press("7 days", on=result)
    assert "Chinese: none reviewed" in said(week)
    assert len(week.response.attachments) == 1


async def test_a_server_with_no_history_gets_a_chart_too(scene):
    result = await run(scene, "stats", days=2)
    assert "0 flagged" in said(result)
    assert downloads(scene, result)["stats.png"].startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("locale", ["zh-CN", "zh-TW"])
def test_chinese_labels_are_drawn_from_the_font_that_ships(locale):
    stats = Stats(range(7), Counter(), by_day={day: Outcomes() for day in range(7)})

    def chart(category):
        languages = {"英文": Outcomes(), "中文": Outcomes(reviewed=2, overturned=1)}
        categories = [(category, Outcomes(flagged=1))]
        return draw(translator(locale), stats, categories, languages, traditional=locale == "zh-TW")

    assert chart("诈骗") != chart("賭博")  # missing glyphs would all be the same box
