"""What the last audit left for the user to answer."""

from collections.abc import Iterable

from mailaudit.domain import Audit, Change, Envelope, Finding, Proposal, Twins
from mailaudit.store.account import AccountStore


def open_findings(store: AccountStore, account: str) -> Audit:
    findings = [one.finding for one in store.findings.open()]
    paths = {one.folder.path for one in store.folders.present()}
    twins = [Twins(tuple(pair), overlap) for pair, overlap in store.notes.get("twins", []) if paths.issuperset(pair)]
    return Audit(account, findings, obstacle=store.notes.get("obstacle", ""), proposals=proposals(store), twins=twins)


def proposals(store: AccountStore) -> list[Proposal]:
    """With the members that have not been answered for or moved since."""
    answered = {subject for _, _, subject in store.answers.keeps()}
    open_ = {one.finding.envelope.fingerprint for one in store.findings.open()}
    audited, found = store.notes.get("last audit", 0), []

    def has_moved(fingerprint: str) -> bool:
        return any(
            one.kind == Change.MOVED and one.in_force and one.at > audited for one in store.events.moves_of(fingerprint)
        )

    for name, phrases, fingerprints in store.notes.get("proposals", []):
        numbers = [store.messages.number_of(one) for one in fingerprints if one not in answered and not has_moved(one)]
        members = store.messages.envelopes(number for number in numbers if number and store.mirror.places(number))
        if len(members) > 1 and open_.intersection(fingerprints):
            found.append(Proposal(name, tuple(phrases), tuple(members)))
    return found


def still_open(store: AccountStore, findings: Iterable[Finding]) -> list[int]:
    """The numbers of those that have not been answered."""
    numbers = {one.finding.envelope.fingerprint: one.message for one in store.findings.open()}
    return [numbers[one.envelope.fingerprint] for one in findings if one.envelope.fingerprint in numbers]


def remember_offers(store: AccountStore, offers: Iterable[tuple[Envelope, str, str | None]]) -> None:
    """(message, folder, where the user has been told that it belongs). A bare `move` takes it there."""
    ids = {one.folder.path: one.id for one in store.folders.present()}
    with store.transaction():
        store.findings.offer(
            (number, ids[source], ids[target])
            for envelope, source, target in offers
            if source in ids and target and target in ids and (number := store.messages.number_of(envelope.fingerprint))
        )
