"""Private replies are in the user's language; cards and notices are in the server's."""

import re

import pytest
import simcord.interactions

from dechaff.cogs.translator import Translator
from dechaff.locales import translator
from tests.cogs.scene import DELETE_ALL, SCAM, said
from tests.cogs.teaching import labels, run, store, suggested

ENGLISH = re.compile("[A-Za-z]{2,} [a-z]{2,}")


@pytest.fixture
def users_speak(monkeypatch):
    """simcord's users all speak en-US."""
    original = simcord.interactions.base_payload

    def speak(locale):
        def payload(*args, **kwargs):
            record, sent = original(*args, **kwargs)
            return record, sent | {"locale": locale}

        monkeypatch.setattr(simcord.interactions, "base_payload", payload)

    return speak


async def server_speaks(scene, locale):
    scene.env.backend.edit_guild(scene.guild.id, {"preferred_locale": locale})
    await scene.env.settle()


@pytest.mark.parametrize(
    ("server", "user"), [("zh-CN", "en-US"), ("en-US", "zh-TW"), ("zh-TW", "zh-CN")]
)
async def test_a_card_keeps_the_servers_language_whoever_presses_it(
    scene, users_speak, server, user
):
    public, private = translator(server), translator(user)
    await scene.configure(f'notice = "channel"\n{DELETE_ALL}')
    await server_speaks(scene, server)
    users_speak(user)

    await scene.stranger.send(scene.general, SCAM)
    await scene.chores()
    assert scene.card_text().startswith(public("Deleted"))
    [notice] = scene.general.history()
    assert notice.components[0].children[0].label == public("Appeal")

    answer = said(await scene.press(public("Not spam")))
    await scene.chores()
    assert private("Put back.") in answer
    assert public("Put back.") not in answer
    assert public("Put back.") in scene.card_text()
    assert private("Put back.") not in scene.card_text()


@pytest.mark.parametrize(
    ("locale", "refusal"),
    [("zh-CN", "管理消息"), ("zh-TW", "管理訊息"), ("de", "Manage Messages")],
)
async def test_a_refusal_names_the_permission_as_the_user_knows_it(
    scene, users_speak, locale, refusal
):
    users_speak(locale)
    assert refusal in said(await run(scene, "status", scene.stranger))


@pytest.mark.parametrize("locale", ["zh-CN", "zh-TW"])
async def test_no_english_is_left_in_a_chinese_moderators_replies(scene, users_speak, locale):
    users_speak(locale)
    await store(scene, ["低价代练，私聊下单"])
    for command, options in [
        ("setup", {}),
        ("status", {}),
        ("review", {}),
        ("teach", {"text": "加我微信领取红包", "category": "scam"}),
        ("teach", {"text": "你好", "category": "!"}),
        ("test", {"text": "加我微信领取红包"}),
        ("lessons", {}),
        ("set", {"setting": "level", "value": "strict"}),
        ("set", {"setting": "keep_days", "value": "-1"}),
        ("unset", {"setting": "level"}),
        ("pause", {}),
        ("resume", {}),
        ("log", {}),
        ("export", {}),
        ("my-data", {}),
        ("erase", {}),
    ]:
        result = await run(scene, command, scene.admin, **options)
        shown = "\n".join([said(result), *labels(result)])
        assert shown.strip()
        assert not ENGLISH.search(shown), shown


async def test_a_category_typed_in_chinese_is_the_one_that_is_shown(scene, users_speak):
    users_speak("zh-TW")
    assert (await suggested(scene, "teach", "category", "詐"))["詐騙"] == "scam"
    await run(scene, "teach", text="加我好友領取獎金", category="詐騙")
    assert await scene.lessons() == {"加我好友領取獎金": "scam"}


async def test_a_host_publishes_chinese_commands_even_after_a_reload(scene):
    bot = scene.env.bot
    await bot.tree.set_translator(Translator(bot.tree))
    with scene.env._bot_scope():
        await bot.reload_extension("dechaff.cogs")
        await bot.tree.sync()
    published = str(scene.calls("PUT", "/commands")[-1].json)
    for name in ("审核", "向版主檢舉", "最近 1 小时"):
        assert name in published


async def test_a_server_without_a_locale_can_choose_its_cards_language(scene):
    await scene.mod.slash(scene.log, "dechaff set", setting="language", value="traditional")
    await scene.stranger.send(scene.general, SCAM)
    assert "詐騙" in scene.card_text()
