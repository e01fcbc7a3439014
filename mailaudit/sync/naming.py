"""Messages that are named by a Message-ID, or handed over whole, as mail clients do."""

from collections.abc import Sequence

from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.mail.message import Envelope
from mailaudit.sync.run import sync


def as_ids(works: Sequence[Workspace], names: Sequence[str | Envelope], *, required: bool = True) -> list[str]:
    """Ids pass as they are. Mail that is not known yet is synced for; without required, it may stay unknown."""
    wanted = [name for name in names if isinstance(name, Envelope) or set(name) & set("@<")]
    found = _look_up(works, wanted)
    for work in works:
        if not all(found.values()):
            sync(work)
            found = _look_up(works, wanted)
    for name, ids in found.items():
        what = "That message" if isinstance(name, Envelope) else f"The Message-ID {name}"
        if not ids and required:
            raise UsageError(f"{what} is in none of the folders that mailaudit follows.")
        if len(ids) > 1:
            raise UsageError(
                f"{what} stands for several. Name one by its id: {', '.join(id_[:12] for id_ in sorted(ids))}."
            )
    return [id_ for name in names for id_ in found.get(name, [str(name)])]


def _look_up(works: Sequence[Workspace], names: Sequence[str | Envelope]) -> dict[str | Envelope, list[str]]:
    found: dict[str | Envelope, list[str]] = {name: [] for name in names}
    for work in (work for work in works if names and work.is_known()):
        with work.store() as store:
            for name, ids in found.items():
                if isinstance(name, Envelope) and (number := store.messages.number_of(name.fingerprint)):
                    numbers = [number]
                else:
                    # A client may hand a message over decoded, which changes its fingerprint.
                    message_id = name.message_id if isinstance(name, Envelope) else name.strip().strip("<>")
                    numbers = store.messages.with_message_id(message_id) if message_id else []
                envelopes = store.messages.envelopes(numbers)
                if isinstance(name, Envelope):
                    envelopes = [
                        envelope
                        for envelope in envelopes
                        if (envelope.subject, envelope.sender) == (name.subject, name.sender)
                    ]
                ids += (envelope.fingerprint for envelope in envelopes if envelope.fingerprint not in ids)
    return found
