"""Bursts, raids, pictures and the brake, as a server sees them."""

import sys

from tests.cogs.scene import ADVERT, DELETE_ALL, ODDITY, SCAM, said
from tests.media.drawings import photo, saved


def timeouts(scene):
    return scene.calls("PATCH", "/members/")


async def test_a_hijacked_regular_loses_every_copy_and_gets_one_card_and_one_timeout(scene):
    regular, rooms = scene.regular("ada"), scene.channels(5)
    for room in rooms:  # nothing here that the classifier would mind
        await scene.post(regular, room, f"{ODDITY} https://walrus.example/join")
    assert [scene.texts(room) for room in rooms] == [[]] * 5
    assert (len(scene.cards()), len(timeouts(scene))) == (1, 1)
    assert "Deleted 5 of 5" in scene.card_text()
    await scene.press("Not spam")
    assert all(ODDITY in scene.texts(room)[0] for room in rooms)
    assert not scene.timed_out(regular)


async def test_ten_adverts_at_once_make_one_card_and_one_timeout(scene):
    await scene.at_once((scene.stranger, scene.general, f"{SCAM}{number}") for number in range(10))
    assert scene.texts() == []
    assert (len(scene.cards()), len(timeouts(scene))) == (1, 1)


async def test_fifty_accounts_with_one_advert_are_one_incident(scene):
    raiders = [scene.member(f"raider{number}") for number in range(50)]
    await scene.at_once(
        (raider, scene.general, f"hey {number} {ADVERT}/{number}")
        for number, raider in enumerate(raiders)
    )
    assert scene.texts() == []
    assert len(scene.cards()) == 1
    assert all(map(scene.timed_out, raiders))


async def test_greetings_and_cross_posted_questions_are_no_burst(scene):
    rooms = scene.channels(3)
    question = "does anyone know why my mod list crashes when I load the second world?"
    await scene.at_once(
        [(scene.stranger, room, "gm") for room in rooms]
        + [(scene.stranger, room, question) for room in rooms[:2]]
        + [(scene.member(f"new{number}"), scene.general, "hi") for number in range(20)]
    )
    assert (scene.cards(), timeouts(scene), scene.calls("DELETE", "/messages")) == ([], [], [])


async def test_a_moderators_burst_raises_a_card_and_no_more(scene):
    rooms = scene.channels(5)
    await scene.at_once((scene.mod, room, SCAM) for room in rooms)
    assert all(scene.texts(room) == [SCAM] for room in rooms)
    assert (len(scene.cards()), timeouts(scene)) == (1, [])


async def test_a_trap_channel_marks_the_account_and_takes_its_copies(scene):
    (trap,) = scene.channels(1)
    await scene.configure(f'mode = "enforce"\ntrap_channels = [{trap.id}]')
    regular = scene.regular("ada")
    await regular.send(scene.general, ODDITY)
    await regular.send(trap, ODDITY)
    assert scene.texts() == scene.texts(trap) == []
    assert scene.timed_out(regular)


def pictures(seeds, **options):
    return [(f"image{seed}.png", saved(photo(seed), **options)) for seed in seeds]


async def test_the_same_pictures_in_five_channels_all_go(scene):
    regular, rooms = scene.regular("ada"), scene.channels(5)
    four = pictures(range(4))
    for room in rooms:
        files = scene.env.backend.store_attachments(room.id, four)
        await scene.post(regular, room, attachments=files)
    assert not any(room.history() for room in rooms)
    assert len(scene.cards()) == 1


async def test_different_photos_stay(scene):
    for seed in range(5):
        await scene.stranger.send(scene.general, attachments=pictures([seed]))
    assert (len(scene.texts()), scene.cards()) == (5, [])


async def test_a_marked_picture_is_caught_recompressed_until_that_is_undone(scene):
    first = await scene.stranger.send(scene.general, attachments=pictures([1]))
    marked = await scene.mod.context_menu(scene.general, "Mark unwanted", first)
    await scene.member("second").send(
        scene.general, attachments=pictures([1], kind="JPEG", scale=0.6)
    )
    assert scene.general.history() == []
    await scene.press("Undo", on=marked)
    await scene.member("third").send(scene.general, attachments=pictures([1]))
    assert len(scene.general.history()) == 2


CHAT = [
    "the bridge level took me three hours yesterday",
    "my cat knocked the router off the shelf again",
    "has anybody tried the ramen place by the station",
    "finally finished the second chapter of my thesis",
    "rain all weekend so the hike is probably off",
    "that drummer was easily the best part of the show",
]


async def test_the_brake_stops_a_classifier_that_turns_on_regulars(scene):
    await scene.configure(DELETE_ALL)
    for number, text in enumerate(CHAT):
        await scene.regular(f"regular{number}").send(scene.general, text)
    assert scene.texts() == CHAT[4:]
    assert sum("stopped deleting" in text for text in scene.texts(scene.log)) == 1
    await scene.restart()
    await scene.stranger.send(scene.general, SCAM)
    assert SCAM in scene.texts()


async def test_hijacked_regulars_do_not_trip_the_brake(scene):
    for number in range(8):
        await scene.regular(f"regular{number}").send(scene.general, f"{SCAM}/{number}")
    assert scene.texts() == []


async def test_a_rush_of_unrelated_cases_shares_one_summary(scene, monkeypatch):
    monkeypatch.setattr(sys.modules["dechaff.cogs.removal"], "HOLD_SECONDS", 0.05)
    hosts = [f"{chr(97 + number) * 5}.example" for number in range(20)]
    await scene.configure(f'mode = "enforce"\nblocked_domains = {hosts}')
    await scene.at_once(
        (scene.member(host[:5]), scene.general, f"https://{host}") for host in hosts
    )
    assert scene.texts() == []
    assert len(scene.cards()) == 1
    assert "1 of 20" in said(await scene.press("Review"))


async def test_a_refused_timeout_is_on_the_card_with_its_remedy(scene):
    scene.env.inject_error("PATCH", "/guilds/*/members/*", status=403, code=50013)
    await scene.at_once((scene.stranger, room, SCAM) for room in scene.channels(4))
    assert "timeout failed" in scene.card_text()
    assert "Timeout Members" in scene.card_text()


async def test_strikes_climb_the_ladder_and_expire(scene):
    await scene.configure('mode = "enforce"\nstrike_ladder = [0, 5]\nstrike_days = 7')
    for days, expected in ((0, 0), (1, 1), (8, 1)):
        await scene.pass_time(days=days)
        await scene.stranger.send(scene.general, SCAM)
        assert len(timeouts(scene)) == expected
