"""What a ruling reaches beyond its case: its pictures' fingerprints, and its recent copies."""

from dechaff.cogs.caller import Caller
from dechaff.core import policy
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.media import Pictures
from dechaff.store import cases
from dechaff.store.records import CaseFile


async def picture_prints(caller: Caller, file: CaseFile) -> tuple[bytes, ...]:
    message = file.messages[0]
    pictures = [attachment for attachment in message.attachments if attachment.is_picture]
    if not pictures:
        return ()
    async with caller.servers.db.read() as db:
        kept = {
            message.attachments[position].url: data
            for position, data in (await cases.kept_files(db, message)).items()
        }

    async def fetch(url: str, max_bytes: int) -> bytes | None:
        return kept.get(url) or await caller.desk.downloader.fetch(url, max_bytes)

    looker = Pictures(fetch, ocr=False)
    try:
        return (await looker.look(pictures)).fingerprints
    finally:
        await looker.close()


async def recent_copies(caller: Caller, file: CaseFile, pictures: tuple[bytes, ...]) -> list[Post]:
    server, filed = caller.server, {message.id for message in file.messages}
    first, category = file.messages[0], file.case.label or file.case.category
    outline = sketch(read(first.text, server.rules_in(first.channel_id).links))
    found = [
        post
        for post in server.detector.bursts.copies_of(outline, pictures)
        if post.id not in filed
        and post.standing != Standing.MODERATOR
        and not server.detector.known.approves(post.text)
        and policy.strongest_action(server.rules_in(post.channel_id).settings, category)
    ]
    async with caller.servers.db.read() as db:
        gone = await cases.removed_ids(db, server.id, [post.id for post in found])
    readable = await caller.readable(post.channel_id for post in found)
    return [post for post in found if post.channel_id in readable and post.id not in gone]
