"""What the digest has to say, and remembering that it was said."""

from mailaudit.accounts.labels import needs_folders
from mailaudit.accounts.problems import in_order, note_success
from mailaudit.accounts.records import Problems
from mailaudit.accounts.workspace import Workspace
from mailaudit.digest.content import Digest, Notice
from mailaudit.digest.records import ToldInDigests
from mailaudit.digest.replies.receipts import mark_told, untold_receipts
from mailaudit.filing.records import AutoFiling, Backlog
from mailaudit.filing.watchdog import why_stopped
from mailaudit.findings.answer import RECENT_ANSWERS
from mailaudit.findings.finding import Finding, by_thread
from mailaudit.findings.open import open_findings
from mailaudit.findings.stored import unanswered
from mailaudit.plans.history import as_moved
from mailaudit.plans.moved import Moved
from mailaudit.store.account import AccountStore
from mailaudit.sync.doubles import describe_doubles, doubles

MOST_FINDINGS = 10
MOST_ADVICE = 3
MOST_FILED = 20_000
# Trouble is reported once it has lasted this long, and then again each week.
LASTING_SECONDS = 3 * 3600
REMIND_SECONDS = 7 * 86400


def compose(store: AccountStore, work: Workspace, now: float) -> Digest:
    """What the user has not been told yet."""
    left, outcomes = open_findings(store), store.findings.outcomes(RECENT_ANSWERS)
    told = {found.finding.envelope.fingerprint for found in unanswered(store) if found.digested}
    threads = [thread for thread in by_thread(left.findings) if _is_news(thread, told)]
    said = store.records.get(ToldInDigests)
    advised = set(said.advice)
    return Digest(
        account=work.name,
        threads=threads[:MOST_FINDINGS],
        waiting=len(threads[MOST_FINDINGS:]),
        proposals=[
            proposal for proposal in left.proposals if advised.isdisjoint(m.fingerprint for m in proposal.members)
        ][:MOST_ADVICE],
        twins=[pair for pair in left.twins if "\n".join(pair.folders) not in advised][:MOST_ADVICE],
        notices=notices(store, now),
        stopped=_why_filing_has_stopped(store, work, now),
        filed=_filed(store),
        backlog=store.records.get(Backlog).news,
        needs_folders=not said.organise_offered and needs_folders(store, work.account),
        receipts=untold_receipts(store),
        answered=len(outcomes),
        accepted=sum(outcome.accepted for outcome in outcomes),
    )


def _is_news(thread: list[Finding], told: set[str]) -> bool:
    """A filter that goes on failing is told again each time that it has doubled."""
    known = sum(finding.envelope.fingerprint in told for finding in thread)
    return 2 * known <= len(thread) if thread[0].mishap else not known


def _filed(store: AccountStore) -> list[Moved]:
    told = store.records.get(AutoFiling).told_batch
    untold = (event for event in store.events.automatic_moves(MOST_FILED) if event.batch > told and event.in_force)
    return as_moved(store, untold)


def _why_filing_has_stopped(store: AccountStore, work: Workspace, now: float) -> str:
    why, (told, at) = why_stopped(store, work.account, now), store.records.get(ToldInDigests).stop
    return why if why != told or now - at > REMIND_SECONDS else ""


def notices(store: AccountStore, now: float) -> list[Notice]:
    reported = store.records.get(ToldInDigests).trouble
    untold = [double for double in doubles(store, now) if double.at > reported]
    return [Notice(double.at, describe_doubles(store, untold)) for double in untold[:1]] + [
        Notice(problem.since, f"The {problem.activity} keeps failing. {problem.message}")
        for problem in in_order(store.records.get(Problems))
        if problem.activity in ("sync", "audit")
        and (problem.needs_user or now - problem.since > LASTING_SECONDS)
        and (reported < problem.since or now - reported > REMIND_SECONDS)
    ]


def remember(store: AccountStore, digest: Digest, now: float) -> None:
    told = {finding.envelope.fingerprint for thread in digest.threads for finding in thread}
    advised = [member.fingerprint for proposal in digest.proposals for member in proposal.members]
    advised += ["\n".join(pair.folders) for pair in digest.twins]
    with store.records.edit(ToldInDigests) as said:
        store.findings.mark_digested(
            [(found.message, found.folder) for found in unanswered(store) if found.finding.envelope.fingerprint in told]
        )
        said.advice += advised
        if digest.receipts:
            mark_told(store, digest)
        if digest.filed:
            with store.records.edit(AutoFiling) as filing:
                filing.told_batch = max(moved.batch or 0 for moved in digest.filed)
        if digest.backlog:
            store.records.put(Backlog(sought=now, told=store.records.get(Backlog).told | dict(digest.backlog)))
        if digest.needs_folders:
            said.organise_offered = now
        if digest.stopped:
            said.stop = (digest.stopped, now)
        if digest.threads or advised or digest.filed or digest.backlog:
            said.last_news = now
        if digest.notices:
            said.trouble = now
        note_success(store, "digest")
