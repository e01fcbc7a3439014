"""What the last audit left for the user to answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from mailaudit.accounts.problems import note_success
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.findings.finding import Audit, Finding, OpenFinding, Proposal, Twins
from mailaudit.findings.records import LastAudit, StoredProposal
from mailaudit.findings.stored import unanswered
from mailaudit.mail.message import Envelope
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Change
from mailaudit.views.row import Row, described


@dataclass(frozen=True)
class OpenFindings(Row):
    findings: Annotated[list[OpenFinding], described("Mishaps, and then the last audit's, surest first")]
    proposals: list[Proposal]
    twins: list[Twins]


def open_findings(store: AccountStore) -> Audit:
    findings, obstacle = [found.finding for found in unanswered(store)], store.records.get(LastAudit).obstacle
    return Audit(store.name, findings, obstacle=obstacle, proposals=proposals(store), twins=twins(store))


def twins(store: AccountStore) -> list[Twins]:
    paths, noted = {stored.folder.path for stored in store.folders.present()}, store.records.get(LastAudit).twins
    paths -= RuleBook(store).closed_paths
    return [Twins(pair, overlap, account=store.name) for pair, overlap in noted if paths.issuperset(pair)]


def proposals(store: AccountStore) -> list[Proposal]:
    """With the members that have not been answered for or moved since."""
    answered = {subject for _, _, subject in store.answers.keeps()}
    open_ = {found.finding.envelope.fingerprint for found in unanswered(store)}
    audited, found = store.records.get(LastAudit), []

    def has_moved(fingerprint: str) -> bool:
        return any(
            event.kind == Change.MOVED and event.in_force and event.at > (audited.at or 0)
            for event in store.events.moves_of(fingerprint)
        )

    for name, phrases, fingerprints in audited.proposals:
        numbers = [
            store.messages.number_of(fingerprint)
            for fingerprint in fingerprints
            if fingerprint not in answered and not has_moved(fingerprint)
        ]
        members = store.messages.envelopes(number for number in numbers if number and store.mirror.places(number))
        if len(members) > 1 and open_.intersection(fingerprints):
            found.append(Proposal(name, phrases, tuple(members), account=store.name))
    return found


def still_open(store: AccountStore, findings: Iterable[Finding]) -> list[int]:
    """The numbers of those that have not been answered."""
    numbers = {found.finding.envelope.fingerprint: found.message for found in unanswered(store)}
    return [numbers[finding.envelope.fingerprint] for finding in findings if finding.envelope.fingerprint in numbers]


def remember_offers(store: AccountStore, offers: Iterable[tuple[Envelope, str, str | None]]) -> None:
    """(message, folder, where the user has been told that it belongs). A bare `move` takes it there."""
    ids = {folder.folder.path: folder.id for folder in store.folders.present()}
    with store.transaction():
        store.findings.offer(
            (number, ids[source], ids[target])
            for envelope, source, target in offers
            if source in ids and target and target in ids and (number := store.messages.number_of(envelope.fingerprint))
        )


def note_advice(store: AccountStore, audit: Audit) -> None:
    proposed = [
        StoredProposal(proposal.name, proposal.phrases, [member.fingerprint for member in proposal.members])
        for proposal in audit.proposals
    ]
    alike = [(pair.folders, pair.overlap) for pair in audit.twins]
    store.records.put(LastAudit(store.now(), audit.obstacle, proposed, alike))
    note_success(store, "audit")


def all_open(works: Sequence[Workspace]) -> OpenFindings:
    findings: list[OpenFinding] = []
    new_folders: list[Proposal] = []
    alike: list[Twins] = []
    for work in works:
        with work.store() as store:
            findings += (found.finding for found in unanswered(store))
            new_folders += proposals(store)
            alike += twins(store)
    findings.sort(key=lambda finding: (not finding.cause, not finding.mishap, -finding.confidence))
    return OpenFindings(findings, new_folders, alike)
