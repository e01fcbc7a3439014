"""Findings into the store and out of it. Folders go by id there, so that a finding outlasts a rename."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mailaudit.accounts.rulebook import RuleBook
from mailaudit.findings.finding import Finding, OpenFinding, Verdict
from mailaudit.mail.message import Envelope
from mailaudit.mishaps.mishap import HERE, HOME, Cause, Mishap
from mailaudit.model.suggestion import Example, Reason
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.findings import StoredFinding


@dataclass(frozen=True)
class Reported:
    message: int
    folder: int
    finding: OpenFinding
    digested: bool


def report(store: AccountStore, findings: Iterable[Finding]) -> None:
    """These take the place of the last audit's. What was kept while the audit ran is no finding."""
    ids, rows = {stored.folder.path: stored.id for stored in store.folders.present()}, []
    kept = {(folder, what) for folder, kind, what in store.answers.keeps() if kind == AnswerKind.MESSAGE}
    for finding in findings:
        if (ids[finding.folder], finding.envelope.fingerprint) in kept:
            continue
        reason = finding.reason
        examples = [(seen.envelope.fingerprint, ids[seen.folder], seen.similarity) for seen in reason.examples]
        rows.append(
            StoredFinding(
                store.messages.number_of(finding.envelope.fingerprint) or 0,
                ids[finding.folder],
                finding.lead,
                ids[finding.suggested] if finding.suggested else None,
                finding.misfile_score,
                finding.stray_score,
                json.dumps({"facts": reason.facts, "phrases": reason.phrases, "examples": examples}),
            )
        )
    store.findings.replace(rows)


def unanswered(store: AccountStore, *, only_mishaps: bool = False) -> list[Reported]:
    """Those that are still in place: mishaps, and then the last audit's, surest first."""
    with store.transaction(write=False):
        paths, rows = store.folders.paths(), _with_a_home(store, store.findings.open(only_mishaps=only_mishaps))
        found = list(zip(rows, store.messages.envelopes(row.message for row in rows), strict=True))
        found = _not_overruled(store, found)
        mishaps, reported = _mishaps(found, paths), []
        for row, envelope in found:
            finding = OpenFinding(
                envelope,
                paths[row.folder],
                Verdict.MISFILED if row.suggested else Verdict.STRAY,
                paths.get(row.suggested or 0),
                row.misfile_score,
                row.stray_score,
                row.misfile_score + row.stray_score,
                _reason(store, row, paths),
                row.lead,
                mishaps.get((row.lead, row.folder)) if row.cause else None,
                account=store.name,
            )
            reported.append(Reported(row.message, row.folder, finding, bool(row.digested)))
        return reported


def _not_overruled(
    store: AccountStore, found: list[tuple[StoredFinding, Envelope]]
) -> list[tuple[StoredFinding, Envelope]]:
    """Mail in the trash keeps its way back, whatever the rules say."""
    if not (book := RuleBook(store)):
        return found
    folders, now_is = store.folders.ever(), store.folders.successors()
    return [
        (row, envelope)
        for row, envelope in found
        if folders[row.folder].is_trash
        or not book.objection(envelope, now_is[row.folder], now_is.get(row.suggested or 0))
    ]


def _with_a_home(store: AccountStore, rows: list[StoredFinding]) -> list[StoredFinding]:
    """Since the audit, the suggested folder may have been deleted, merged with the message's own, or emptied."""
    paths, present = store.folders.paths(), {stored.folder.path for stored in store.folders.present()}
    now_is, suggested = store.folders.successors(), {row.suggested for row in rows if row.suggested}
    empty = {folder for folder in suggested if not store.mirror.holds_any(now_is[folder])}
    return [
        row
        for row in rows
        if not row.suggested
        or row.cause == Cause.TRASH
        or (paths[row.folder] != paths[row.suggested] in present and (row.cause or row.suggested not in empty))
    ]


def _mishaps(found: list[tuple[StoredFinding, Envelope]], paths: dict[int, str]) -> dict[tuple[str, int], Mishap]:
    """By lead and folder."""
    groups, mishaps = defaultdict(list), {}
    for row, envelope in found:
        if row.cause:
            groups[row.lead, row.folder].append((row, envelope))
    for (lead, folder), group in groups.items():
        dates = [envelope.sent for _, envelope in group if envelope.sent]
        homes = Counter(paths[row.suggested or 0] for row, _ in group)
        senders = Counter(envelope.origin for _, envelope in group)
        mishaps[lead, folder] = Mishap(
            Cause(group[0][0].cause or ""),
            paths[folder],
            len(group),
            min((row.happened for row, _ in group if row.happened), default=None),
            min(dates, default=None),
            max(dates, default=None),
            tuple(name for name, _ in homes.most_common()),
            tuple(name for name, _ in senders.most_common()),
            min((row.expires for row, _ in group if row.expires), default=None),
        )
    return mishaps


def _reason(store: AccountStore, row: StoredFinding, paths: dict[int, str]) -> Reason:
    stored = json.loads(row.reason)
    examples = [
        Example(store.messages.envelopes([number])[0], paths[folder], similarity)
        for fingerprint, folder, similarity in stored["examples"]
        if (number := store.messages.number_of(fingerprint))
    ]
    facts = stored["facts"]
    if row.cause:  # it is not written again when a folder is renamed
        facts = [fact.replace(HOME, paths[row.suggested or 0]).replace(HERE, paths[row.folder]) for fact in facts]
    return Reason(tuple(facts), tuple(examples), tuple(stored["phrases"]))
