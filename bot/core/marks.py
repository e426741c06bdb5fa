"""Name what a message does, whatever its words: mass mentions, amounts and contact handles."""

import re

MASS_MENTIONS = frozenset({"mention:everyone", "mention:mass"})
_MASS_MENTION = 5  # different members or roles
_DISCORD_MARKUP = re.compile(
    r"<(?:(@[!&]?\d+)|#\d+|t:-?\d+(?::\w)?|a?(:\w{1,32}:)\d+|(/[\w -]{1,98}):\d+)>"
)
_HANDLE = re.compile(r"@(?<![\w.]@)(?!everyone|here)\w{2,}")
_EMAIL = re.compile(r"@(?<=\w@)[a-z\d-]{1,63}\.[a-z]{2}")
_DIGIT = re.compile("[0-9]")
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
_PHONE_DIGITS = range(10, 14)
_SIGN_BEFORE_AMOUNT = re.compile(
    r"[$£€¥₽₹] ?(?:\d\d|\d[.,]\d|\d ?[km]\b)|[£€¥₽₹] ?\d"
)  # $1 is code
_NUMBER_THEN = re.compile(
    r"[0-9] ?(?:(?P<money>[km]?[$£€¥₽₹]|[万千百]?(?:元|块|美金|美元|港币)|руб"
    r"|k? ?(?:usd[tc]?|eur|euros?|gbp|rmb|dollars?|bucks|pounds|btc|eth|sol|bnb)(?![a-z]))"
    r"|(?P<percent>%|折))"
)
_LONG_NUMBER = re.compile(r"[0-9](?<![\da-z.:/=#_-].)(?:[ ()-]{0,2}\d){6,}+(?![a-z:]|\.\d)")
_PHONE = re.compile(r"\d{10,13}|\d{1,4}(?:[ ()-]{1,2}\d{2,8}){1,4}")
_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-")
_WALLET = re.compile(r"(?:0x[\da-f]{40}|bc1[a-z\d]{25,60})\b")
_ID = r"[号: ]{0,3}+"
_CONTACTS = {
    "contact:wechat": re.compile(
        rf"[加+➕][我下个 ]{{0,2}}(?:[微薇威徽][信芯心]?(?![博软笑])|vx?(?![a-z])|wx|wechat)"
        rf"|(?:[微薇威徽v][信芯]|vx|wx|weixin|wechat){_ID}[a-z\d][a-z\d_-]{{4}}"
    ),
    "contact:qq": re.compile(rf"(?:q|扣扣|企鹅|群)[群 ]?{_ID}\d{{5}}|加[我下个]?(?:q|扣扣)"),
}
_APP_CONTACT = re.compile(
    r"(telegram|whatsapp|wechat|snapchat)\W{1,4}?(?:me\b|[@+]\w|\d{5}|id\b|(?<=: )\w)"
)


def take_mentions(text: str, marks: list[str]) -> str:
    """Take Discord's IDs out of a text. An emoji keeps its name."""
    if len({found[0] for found in _DISCORD_MARKUP.findall(text)} - {""}) >= _MASS_MENTION:
        marks.append("mention:mass")
    return _DISCORD_MARKUP.sub(lambda found: f" {found[2] or found[3] or ''} ", text)


def add_marks(plain: str, language: str, marks: list[str]) -> None:
    if "@" in plain:
        _mark_handles(plain, marks)
    if digits := len(plain.encode(errors="replace").translate(None, _NOT_DIGITS)):
        _mark_numbers(plain, digits, marks)
    if language == "zh":
        for name, pattern in _CONTACTS.items():
            if pattern.search(plain):
                marks.append(name)
    if "telegram" in plain or "whatsapp" in plain or "chat" in plain:
        marks.extend(f"contact:{app}" for app in _APP_CONTACT.findall(plain))


def _mark_handles(plain: str, marks: list[str]) -> None:
    if "@everyone" in plain or "@here" in plain:
        marks.append("mention:everyone")
    if len(set(_HANDLE.findall(plain))) >= _MASS_MENTION:
        marks.append("mention:mass")
    if _EMAIL.search(plain):
        marks.append("contact:email")


def _mark_numbers(plain: str, digits: int, marks: list[str]) -> None:
    if _SIGN_BEFORE_AMOUNT.search(plain):
        marks.append("amount:money")
    for found in _NUMBER_THEN.finditer(plain):
        marks.append(f"amount:{found.lastgroup}")
    if digits >= _PHONE_DIGITS[0] and any(map(_is_phone, _LONG_NUMBER.findall(plain))):
        marks.append("contact:phone")
    if ("0x" in plain or "bc1" in plain) and _WALLET.search(plain):
        marks.append("contact:wallet")


def _is_phone(number: str) -> bool:
    digits = _DIGIT.findall(number)
    if len(digits) not in _PHONE_DIGITS or len(set(digits)) < 3:  # 6666666666 is applause
        return False
    return bool(_PHONE.fullmatch(number)) and not _DATE.match(number)
