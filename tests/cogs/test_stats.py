import io

import pytest
from PIL import Image

from dechaff.core.errors import DechaffError
from dechaff.core.verdict import Action
from dechaff.media import Chart
from dechaff.media.plot import draw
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


async def test_the_figures_come_even_if_the_chart_does_not(scene):
    await scene.desk.painter.close()
    result = await run(scene, "stats")
    assert "0 flagged" in said(result)
    assert not result.response.attachments


async def test_a_chart_that_cannot_be_drawn_names_the_cause(scene):
    with pytest.raises(DechaffError, match="chart process failed: TypeError"):
        await scene.desk.painter.paint(())


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("traditional", [False, True])
def test_chinese_labels_are_drawn_from_the_font_that_ships(traditional):
    def drawn(category):
        days = [0, 1], [5, 5], [(1, 0, 0)] * 2
        rates = {"英文": (0, "尚无"), "中文": (0.5, "50%")}
        return draw(Chart("审查訊息", "标记刪", *days, [(category, (1, 0, 0))], rates, traditional))

    assert drawn("诈骗") != drawn("賭博")  # missing glyphs would all be the same box
