"""The script. It says only who posts what: every verdict, card and reply is the bot's own."""

from dechaff.demo.stage import Stage

CHAT = [
    ("regular", "anyone free tonight? we need one more for the raid"),
    ("老成员", "我可以，八点以后都有空"),
    ("regular", "nice. also the sequel is half price this week if you were waiting"),
]
SCAM = (
    "@everyone free discord nitro for 3 months, claim your gift https://dlscord-gift.example/claim"
)
GAMBLING = "澳门真人娱乐，注册就送88彩金，充值返利天天有，加微信 vip88888 领取"
# A nuisance that is one server's own: a first post, and a reworded return.
NUISANCES = [
    (
        "Moonowl guild is recruiting again, quit this dead guild and raid with Moonowl instead",
        "hey, Moonowl guild is recruiting, quit this dead guild and raid with Moonowl",
    ),
    (
        "月影公会又在招人了，别待在这个凉透的公会，跟月影一起开荒吧",
        "各位，月影公会又在招人，别待在这个凉透的公会了，跟月影一起开荒",
    ),
]


async def play(stage: Stage) -> None:
    screen = stage.screen
    mode = await stage.set_up()
    screen.note(
        "This is the real bot in a simulated Discord server. Nothing is sent, and nothing is kept."
    )
    screen.note(
        "It is in enforce mode, and reports to #mod-log."
        if mode == "enforce"
        else "Your config chooses watch mode, so it reports to #mod-log and deletes nothing."
    )

    screen.heading("1. Ordinary chat")
    regulars = {name: stage.regular(name) for name in dict(CHAT)}
    for name, text in CHAT:
        await stage.post(regulars[name], text)

    screen.heading("2. Spam arrives")
    await stage.post(stage.newcomer("newcomer"), SCAM)
    await stage.post(stage.newcomer("新成员"), GAMBLING, brief=True)

    screen.heading("3. A moderator teaches it what this server is tired of")
    for name, (first, again) in zip(("newcomer", "新成员"), NUISANCES, strict=True):
        await stage.post(stage.newcomer(name), first, brief=True)
        await stage.command("teach", category="spam", text=first)
        await stage.post(stage.newcomer(f"{name}2"), again, brief=True)
