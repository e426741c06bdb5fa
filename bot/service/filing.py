"""Turn findings into stored cases, many in one transaction. Nothing is deleted before this."""

from collections.abc import Sequence

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.lesson import text_key
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.settings import DAY
from dechaff.core.sketch import Sketch, sketch
from dechaff.core.verdict import Action, Signal, Verdict
from dechaff.service.screening import Finding
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.service.strikes import Offences, automatic_penalties
from dechaff.service.tasks import Pace
from dechaff.store import cases, guilds, tables
from dechaff.store.records import Case, CaseMessage, Status, Work
from dechaff.store.sql import slices

_TIMEOUT_CHECKS = {"spread", "flood", "campaign", "trap"}

Signature = tuple[Action, bool, tuple[Signal, ...]]  # what can change in a case as it grows


def new_case(server: Server, post: Post, verdict: Verdict, now: float) -> Case:
    rules = server.rules_in(post.channel_id)
    return Case(
        guild_id=server.id,
        at=now,
        channel_id=post.channel_id,
        action=verdict.action,
        enforced=False,
        category=verdict.category,
        margin=verdict.margin,
        doubt=-abs(verdict.margin - verdict.thresholds.flag),
        language=verdict.language,
        signals=list(verdict.signals),
        words=list(server.detector.explain(post.text, rules).words),
        expires_at=now + rules.settings.keep_days * DAY,
    )


def new_message(case_id: int, post: Post) -> CaseMessage:
    return CaseMessage(
        case_id=case_id,
        id=post.id,
        channel_id=post.channel_id,
        author_id=post.author_id,
        author_name=post.author_name,
        at=post.at,
        key=text_key(post.text),
        text=post.text,
        content=post.content,
        title=post.title,
        parts=list(post.parts),
        attachments=list(post.attachments),
        live_ids=[post.id] if post.id > 0 else [],
    )


async def file_findings(servers: Servers, server: Server, findings: Sequence[Finding]) -> Work:
    """Store the findings, and return what is now due in Discord."""
    opened: set[int] = set()
    try:
        async with servers.write_cases(server.id) as db:
            batch, pace = _Batch(db, server, servers.clock(), opened), Pace()
            await batch.begin(findings)
            for finding in findings:
                await batch.file(finding)
                await pace.breathe()
            return await batch.finish()
    except BaseException:
        for case_id in opened:  # rolled back, and its ID may be given out again
            server.incidents.close(case_id)
        raise


class _Batch:
    def __init__(self, db: AsyncConnection, server: Server, now: float, opened: set[int]) -> None:
        self.db = db
        self.server = server
        self.now = now
        self.filed: dict[int, CaseMessage] = {}  # each message's latest row
        self.joinable: dict[int, Case | None] = {}
        self.opened = opened
        self.stored: dict[int, Signature] = {}
        self.changed: dict[tuple[int, int], CaseMessage] = {}
        self.bursting: set[tuple[int, int]] = set()  # by case and author

    async def begin(self, findings: Sequence[Finding]) -> None:
        await guilds.ensure(self.db, self.server.id)
        ids = {post.id for finding in findings for post in (finding.post, *finding.earlier)}
        self.filed = await cases.latest_rows(self.db, self.server.id, ids)
        sprees = (
            self.server.incidents.case_of_author(finding.post, finding.verdict)
            for finding in findings
            if finding.post.id not in self.filed
        )
        await self._claim(set(filter(None, sprees)))  # in one statement: a raid has hundreds

    async def file(self, finding: Finding) -> None:
        post, verdict = finding.post, finding.verdict
        row = self.filed.get(post.id)
        is_repeat = row is not None and row.key == text_key(post.text)
        if row and is_repeat and not verdict.burst and not self._condemns_anew(post, verdict, row):
            return  # a replayed event, or an edit that changed nothing
        outline = sketch(read(post.text))
        case = await self._case_to_join(finding, outline)
        if case is None:
            if is_repeat and all(earlier.id in self.filed for earlier in finding.earlier):
                return  # a moderator has ruled on it
            case = new_case(self.server, post, verdict, self.now)
            case.enforced = self._condemns(post, verdict)
            await cases.add(self.db, case)
            self.joinable[case.id], self.stored[case.id] = case, _signature(case)
            self.opened.add(case.id)
        checks = {signal.check: signal for signal in (*case.signals, *verdict.signals)}
        case.action, case.signals = max(case.action, verdict.action), list(checks.values())
        incidents = self.server.incidents
        for included in (*finding.earlier, post):
            spree = incidents.case_of_author(included, verdict)
            home = (spree and await self._if_open(spree)) or case
            await self._include(home, included, verdict, is_latest=included is post)
            incidents.note(home.id, included, verdict, outline)

    def _condemns(self, post: Post, verdict: Verdict) -> bool:
        settings = self.server.rules_in(post.channel_id).settings
        acting = settings.mode == "enforce" and not (settings.paused or settings.exempt)
        return acting and verdict.action == Action.DELETE and post.standing != Standing.MODERATOR

    def _condemns_anew(self, post: Post, verdict: Verdict, row: CaseMessage) -> bool:
        return self._condemns(post, verdict) and not row.condemned

    async def _case_to_join(self, finding: Finding, outline: Sketch | None) -> Case | None:
        post = finding.post
        own = [self.filed[post.id].case_id] if post.id in self.filed else []
        incident = self.server.incidents.case_for(post, finding.verdict, outline)
        others = [
            self.filed[other.id].case_id for other in finding.earlier if other.id in self.filed
        ]
        for case_id in (*own, incident, *others):
            if case_id and (case := await self._if_open(case_id)):
                return case
        return None

    async def _if_open(self, case_id: int) -> Case | None:
        if case_id not in self.joinable:
            await self._claim({case_id})
        return self.joinable[case_id]

    async def _claim(self, case_ids: set[int]) -> None:
        """Lock and load those that are still open, and mark their cards as due."""
        self.joinable |= dict.fromkeys(case_ids)
        column = tables.cases.c
        claim = update(tables.cases).values(card_due=True).returning(tables.cases)
        claim = claim.where(column.guild_id + 0 == self.server.id, column.status == Status.OPEN)
        claim = claim.where(column.expires_at.is_not(None))
        for some in slices(case_ids):
            for row in (await self.db.execute(claim.where(column.id.in_(some)))).mappings():
                case = self.joinable[row["id"]] = Case(**row)
                self.stored[case.id] = _signature(case)

    async def _include(self, case: Case, post: Post, verdict: Verdict, *, is_latest: bool) -> None:
        row = self.filed.get(post.id)
        edited = row is not None and is_latest and row.key != text_key(post.text)
        if row and (home := await self._if_open(row.case_id)):
            case = home
            case.action = max(case.action, verdict.action)
            if edited and (not row.condemned or post.id < 0):  # a removed title can be written over
                row = new_message(case.id, post)
        elif row and not edited:
            return
        else:
            row = new_message(case.id, post)
        if self._condemns(post, verdict):
            case.enforced = True
            if any(
                signal.check in _TIMEOUT_CHECKS and signal.action == Action.DELETE
                for signal in verdict.signals
            ):
                self.bursting.add((case.id, post.author_id))
            if row.condemned:
                return
            row.condemned, row.wanted, row.due = True, False, True
        elif row is self.filed.get(post.id):
            return
        self.filed[post.id] = self.changed[case.id, post.id] = row

    async def finish(self) -> Work:
        await cases.put_messages(self.db, self.changed.values())
        touched = [case for case in self.joinable.values() if case]
        for case in touched:
            if self.stored[case.id] != _signature(case):
                await cases.change(
                    self.db,
                    [case.id],
                    action=case.action,
                    enforced=case.enforced,
                    signals=case.signals,
                )
        condemned = [row for row in self.changed.values() if row.due]
        offences = Offences(
            {case.id: case for case in touched}, self.opened, condemned, self.bursting
        )
        penalties = await automatic_penalties(self.db, self.server, self.now, offences)
        await cases.put_penalties(self.db, penalties)
        due = [penalty for penalty in penalties if penalty.due]
        return Work({case.id for case in touched}, condemned, due)


def _signature(case: Case) -> Signature:
    return case.action, case.enforced, tuple(case.signals)
