"""What is screened, and what is left alone."""

import discord
import pytest
from simcord.backend.models import Poll, PollAnswer

from tests.cogs.scene import ADVERT, FLAG_ONLY, SCAM

CHINESE_SCAM = "兼职刷单，日赚300到800元，无需押金，手机就能做，加微信 jz8800x 领取任务"


@pytest.mark.parametrize("scam", [SCAM, CHINESE_SCAM])
async def test_a_scam_is_deleted_with_one_card_and_chat_stays(scene, scam):
    chat = ["morning all", "今晚一起打游戏吗"]
    for text in (chat[0], scam, chat[1]):
        await scene.stranger.send(scene.general, text)
    assert scene.texts() == chat
    assert len(scene.cards()) == 1
    for part in ("Deleted · ", scene.stranger.mention, scene.general.mention, "margin", "**"):
        assert part in scene.card_text()


async def test_a_server_only_watches_until_told_otherwise(scene):
    await scene.configure("")
    await scene.stranger.send(scene.general, SCAM)
    assert scene.texts() == [SCAM]
    assert "Would delete" in scene.card_text()
    assert "watch mode" in scene.card_text()


async def test_a_margin_between_the_thresholds_flags(scene):
    await scene.configure(FLAG_ONLY)
    await scene.stranger.send(scene.general, ADVERT)
    assert scene.texts() == [ADVERT]
    assert "Flagged" in scene.card_text()


async def test_moderators_and_exempt_roles_and_channels_are_skipped(scene):
    helpers, partners = scene.guild.create_role("Helpers"), scene.guild.create_role("Partners")
    category = scene.guild.create_category("Adverts")
    market = scene.guild.create_text_channel("market", category=category)
    await scene.configure(
        f'mode = "enforce"\nmoderator_role = {helpers.id}\nexempt_roles = [{partners.id}]\n'
        f"exempt_channels = [{category.id}]"
    )
    await scene.mod.send(scene.general, SCAM)
    await scene.member("helper", roles=[helpers]).send(scene.general, ADVERT)
    await scene.member("partner", roles=[partners]).send(scene.general, SCAM)
    await scene.stranger.send(market, SCAM)
    assert (len(scene.texts()), len(scene.texts(market)), scene.cards()) == (3, 1, [])


async def test_a_thread_inherits_from_its_channel(scene):
    await scene.configure(
        f'mode = "enforce"\n[guilds.{scene.guild.id}.channels.{scene.general.id}]\nmode = "watch"'
    )
    scene.env.backend.create_thread(scene.general.id, "chat", scene.stranger.id)
    await scene.env.settle()
    thread = scene.general.threads[0]
    await scene.stranger.send(thread, SCAM)
    assert scene.texts(thread) == [SCAM]
    assert "Would delete" in scene.card_text()


async def test_an_old_message_edited_into_an_advert_is_caught_after_a_restart(scene):
    hello = await scene.stranger.send(scene.general, "hello")
    await scene.pass_time(days=1)
    await scene.restart()
    await scene.stranger.edit(hello, SCAM)
    assert scene.texts() == []


async def test_a_pin_is_no_new_message(scene):
    await scene.configure("")
    scam = await scene.stranger.send(scene.general, SCAM)
    await scene.pass_time(hours=1)
    await scene.configure()
    await scene.restart()
    await scene.member(
        "pinner",
        roles=[
            scene.guild.create_role(
                "Pin", permissions=discord.Permissions(pin_messages=True, manage_messages=True)
            )
        ],
    ).set_pinned(scam, True)
    assert SCAM in scene.texts()
    assert len(scene.cards()) == 1


async def test_a_flagged_message_edited_worse_keeps_its_card(scene):
    await scene.configure(FLAG_ONLY + '\nblocked_domains = ["bad.example"]')
    advert = await scene.stranger.send(scene.general, ADVERT)
    await scene.stranger.edit(advert, ADVERT + " https://bad.example")
    assert scene.texts() == []
    assert len(scene.cards()) == 1
    assert "bad.example" in (await scene.case()).messages[0].content


async def test_a_forward_is_caught_and_the_card_says_so(scene):
    (elsewhere,) = scene.channels(1)
    await scene.stranger.forward(await scene.mod.send(elsewhere, SCAM), scene.general)
    assert scene.texts() == []
    assert "forwarded" in scene.card_text()


@pytest.mark.parametrize(
    "payload",
    [
        {"embeds": [{"type": "rich", "fields": [{"name": "Gift", "value": SCAM}]}]},
        {
            "flags": 1 << 15,
            "components": [{"type": 17, "components": [{"type": 10, "content": SCAM}]}],
        },
        {
            "poll": Poll(
                question=SCAM,
                answers=[PollAnswer(answer_id=1, text="yes")],
                expiry="2030-01-01T00:00:00+00:00",
            )
        },
    ],
    ids=["embed", "components", "poll"],
)
async def test_text_outside_the_content_is_scored(scene, payload):
    await scene.post(scene.stranger, **payload)
    assert scene.texts() == []
    assert "nitro" in scene.card_text()


async def preview(scene, author, url, title, description):
    message = await author.send(scene.general, url)
    embed = {"type": "link", "url": url, "title": title, "description": description}
    scene.env.backend.get_message(scene.general.id, message.id).embeds = [embed]
    scene.env.backend.edit_message(scene.general.id, message.id, {})
    await scene.env.settle()


async def test_a_late_preview_is_scored(scene):
    await preview(scene, scene.stranger, "https://page.example/a", "A gift for you", SCAM)
    assert scene.texts() == []
    assert len(scene.cards()) == 1


async def test_an_honest_links_preview_never_gets_a_regular_deleted(scene):
    await preview(scene, scene.regular("ada"), "https://store.example/a", "Shop", ADVERT)
    await preview(scene, scene.stranger, "https://www.youtube.com/watch?v=abc", "Boss fight", SCAM)
    assert len(scene.texts()) == 2


async def test_file_names_and_text_files_are_scored(scene):
    name = "FREE_discord_nitro_giveaway_claim_your_gift_now_limited_time_click_the_link.exe"
    await scene.stranger.send(scene.general, attachments=[(name, b"x")])
    await scene.member("other").send(
        scene.general, attachments=[("message.txt", CHINESE_SCAM.encode())]
    )
    assert "file's name" in scene.card_text(0)
    assert "刷单" in scene.card_text(1)


async def test_voice_chat_is_scored(scene):
    voice = scene.guild.create_voice_channel("lounge")
    await scene.post(scene.stranger, voice, SCAM)
    assert scene.texts(voice) == []


async def test_an_advert_as_a_thread_title_is_renamed_and_can_be_put_back(scene):
    title = SCAM[10:]
    scene.env.backend.create_thread(scene.general.id, title, scene.stranger.id)
    await scene.env.settle()
    assert scene.general.threads[0].name == "[removed]"
    await scene.press("Not spam")
    assert scene.general.threads[0].name == title


async def test_a_forum_post_is_scored_with_its_title(scene):
    forum, backend = scene.guild.create_forum_channel("help"), scene.env.backend
    thread = backend.create_thread(forum.id, SCAM[10:], scene.stranger.id)
    starter = backend.prepare_message(thread.id, scene.stranger.id, "look")
    starter.id = thread.id  # as on Discord
    backend.commit_message(starter)
    await scene.env.settle()
    assert (forum.threads[0].name, scene.texts(forum.threads[0])) == ("[removed]", [])
    assert len(scene.cards()) == 1


async def test_the_servers_bots_and_webhooks_are_trusted_unless_it_says_not(scene):
    hook = scene.guild.create_webhook(scene.general)
    await hook.send(SCAM)
    await scene.guild.add_member(scene.env.create_user("giveaways", bot=True)).send(
        scene.general, SCAM
    )
    assert len(scene.texts()) == 2
    await scene.configure('mode = "enforce"\ntrust_webhooks = false')
    await hook.send(SCAM)
    assert len(scene.texts()) == 2
    assert len(scene.cards()) == 1


async def test_a_user_installed_apps_post_is_put_down_to_the_member(scene):
    app, person = scene.env.create_user("say", bot=True), scene.stranger
    made = {
        "id": "1",
        "type": 2,
        "user": {
            "id": str(person.id),
            "username": "stranger",
            "discriminator": "0",
            "avatar": None,
        },
        "authorizing_integration_owners": {"1": str(person.id)},
    }
    await scene.post(app, content=SCAM, interaction_metadata=made, webhook_id=app.id)
    assert scene.texts() == []
    assert person.mention in scene.card_text()
    assert "app that they installed" in scene.card_text()


async def test_an_allowed_invite_is_no_evidence(scene):
    await scene.configure('mode = "enforce"\nallowed_invites = ["ours"]\nblocked_invites = ["abc"]')
    await scene.stranger.send(scene.general, "discord.gg/ours is the link")
    await scene.stranger.send(scene.general, "discord.gg/%61bc")
    assert scene.texts() == ["discord.gg/ours is the link"]


async def test_a_category_can_be_allowed_in_one_channel(scene):
    (jobs,) = scene.channels(1)
    await scene.configure(
        f'mode = "enforce"\n[guilds.{scene.guild.id}.channels.{jobs.id}]\n'
        'categories.spam.strongest_action = "allow"'
    )
    await scene.stranger.send(jobs, ADVERT)
    await scene.stranger.send(jobs, SCAM)
    assert scene.texts(jobs) == [ADVERT]
