"""An account's latest outline of each kind. It is kept so that what is applied is what the user saw and edited."""

from dataclasses import replace

from mailaudit.config import caseless
from mailaudit.domain import Member, Outline, ProposedFolder
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore

_NOTES = {False: "outline to organise", True: "outline to split"}


def keep(store: AccountStore, outline: Outline) -> None:
    """Folders go by id, so that it outlasts their renaming."""
    ids = {path: id_ for id_, path in store.folders.paths().items()}
    ids |= {one.folder.path: one.id for one in store.folders.present()}
    proposals = [
        {
            "number": one.number,
            "name": one.name,
            "folder": ids[one.name] if one.exists else None,
            "why": one.why,
            "members": [
                [member.envelope.fingerprint, ids[member.folder], member.ticked, member.unread]
                for member in one.members
            ],
        }
        for one in outline.proposals
    ]
    facts = {"id": outline.id, "made": outline.made, "messages": outline.messages, "edited": outline.is_edited}
    store.notes.put(
        _NOTES[outline.is_split], facts | {"folders": [ids[path] for path in outline.folders], "proposals": proposals}
    )


def discard(store: AccountStore, outline: Outline) -> None:
    store.notes.put(_NOTES[outline.is_split], None)


def latest(store: AccountStore, *, split: bool) -> Outline | None:
    """Without the mail that has left its folder since."""
    if not (kept := store.notes.get(_NOTES[split])):
        return None
    now_is, present = store.folders.successors(), [one.folder.path for one in store.folders.present()]
    places, paths, proposals = set(store.mirror.placements()), store.folders.paths(), []
    for one in kept["proposals"]:
        stayed = [
            (number, paths[folder], marks)
            for fingerprint, folder, *marks in one["members"]
            if (number := store.messages.number_of(fingerprint)) and (number, now_is[folder]) in places
        ]
        envelopes = store.messages.envelopes(number for number, _, _ in stayed)
        members = tuple(
            Member(envelope, path, *marks) for envelope, (_, path, marks) in zip(envelopes, stayed, strict=True)
        )
        if members:
            name = paths[one["folder"]] if one["folder"] else one["name"]
            proposals.append(named(ProposedFolder(one["number"], name, one["why"], members), name, present))
    folders = tuple(paths[id_] for id_ in kept["folders"])
    return Outline(kept["id"], kept["made"], folders, kept["messages"], tuple(proposals), split, kept["edited"])


def latest_for(work: Workspace, path: str | None, *, split: bool) -> Outline | None:
    """path: None for whatever it is about."""
    with work.store() as store:
        outline = latest(store, split=split)
        return (
            outline if outline and (not path or outline.folders == (folder_named(store, path).folder.path,)) else None
        )


def with_id(store: AccountStore, id_: str) -> Outline:
    for split, note in _NOTES.items():
        if (store.notes.get(note) or {}).get("id") == id_ and (found := latest(store, split=split)):
            return found
    raise UsageError("That plan has been applied or replaced. Ask for proposals again.")


def named(proposal: ProposedFolder, name: str, present: list[str]) -> ProposedFolder:
    """A folder of that name, in any letter case, is the one that is meant."""
    same = name if name in present else next((path for path in present if caseless(path) == caseless(name)), None)
    return replace(proposal, name=same or name, exists=same is not None)
