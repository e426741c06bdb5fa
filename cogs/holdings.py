"""What is held about a member, in words."""

from dechaff.locales import Translate
from dechaff.store.personal import Held


def erasable(t: Translate, held: Held) -> list[str]:
    counts = {
        t("Messages in cases"): len(held.messages),
        t("Attachments kept with them"): held.files,
        t("Messages used as lessons"): len(held.lessons),
        t("Forgotten lessons, kept for undoing"): len(held.forgotten),
        t("Fingerprints, which hold no text"): len(held.marks),
        t("Appeals"): len(held.appeals),
        t("Reports made"): len(held.reports),
    }
    return [f"- {name}: {count:,}" for name, count in counts.items() if count]


def staying(t: Translate, held: Held) -> list[str]:
    lines = []
    if held.strikes:
        lines.append(t("Strikes, which stay until they expire: {count:,}", count=held.strikes))
    if held.taught:
        lines.append(
            t(
                "Lessons given as a moderator, which `/dechaff rollback` removes: {count:,}",
                count=held.taught,
            )
        )
    return lines
