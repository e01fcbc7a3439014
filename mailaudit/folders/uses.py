"""What only the other folders tell about a folder: that it lies in the trash, or that its name means the trash."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mailaudit.folders.folder import Folder
from mailaudit.folders.names import INSIDE, NAMED, TRASH_USES, levels_of, system_use
from mailaudit.folders.system_names import meanings_of, use_named

_HANDED_DOWN = (*TRASH_USES, "sent", "drafts")


def with_uses(folders: Sequence[Folder], containers: Iterable[Folder] = (), separators: str = "/") -> list[Folder]:
    """containers: levels that hold only folders. separators: on disk a dot may stand between levels too."""
    siblings = defaultdict(list)
    for folder in folders:
        siblings[levels_of(folder.path)[:-1]].append(folder)
    named = {folder.path: use for family in siblings.values() for folder, use in _named_in_company(family).items()}
    folders = [
        replace(folder, special_use=NAMED + named[folder.path]) if folder.path in named else folder
        for folder in folders
    ]
    parents = {folder.path: use for folder in (*containers, *folders) if (use := system_use(folder)) in _HANDED_DOWN}
    return [_with_its_parents_use(folder, parents, separators) for folder in folders]


def as_it_would_be(path: str, folders: Sequence[Folder]) -> Folder:
    """A folder that is yet to be made among these. Some servers ignore case, so this does."""
    lowered = [replace(folder, path=folder.path.casefold()) for folder in folders]
    same = [folder for folder in lowered if folder.path == path.casefold()]
    return Folder(b"", path, (same or with_uses([*lowered, Folder(b"", path.casefold())]))[-1].special_use)


def _named_in_company(siblings: list[Folder]) -> dict[Folder, str]:
    """The names that only their siblings give away."""
    names = {folder: levels_of(folder.path)[-1] for folder in siblings}
    unknown = [folder for folder in siblings if not system_use(folder)]
    if len(levels_of(siblings[0].path)) > 1:
        # Clients/Spam is a topic, unless it has a Sent and a Drafts beside it: then the parent is a whole account.
        others = set(map(use_named, names.values())) & {"inbox", "sent", "drafts"}
        return {
            folder: use for folder in unknown if (use := use_named(names[folder])) in TRASH_USES and len(others) > 1
        }
    meant = {meaning for name in names.values() for meaning in meanings_of(name).items()}
    # Beside Lixeira, Reciclagem is about recycling.
    taken = {meaning for name in names.values() if use_named(name) for meaning in meanings_of(name).items()}
    has_inbox = "inbox" in map(system_use, siblings)
    return {
        folder: use
        for folder in unknown
        for language, use in sorted(meanings_of(names[folder]).items() - taken)
        if not (use == "inbox" and has_inbox)
        and any(spoken == language and other not in (use, "archive") for spoken, other in meant)
    }


def _with_its_parents_use(folder: Folder, parents: dict[str, str], separators: str) -> Folder:
    path = folder.path
    above = [(parents.get(path[:end]), sign) for end, sign in enumerate(path) if sign in separators]
    # What lies in the trash goes with it, whatever it was before.
    trashed = [use for use, _ in above if use in TRASH_USES]
    others = [use for use, sign in above if use and sign == "/" and not folder.special_use]
    return replace(folder, special_use=INSIDE + uses[0]) if (uses := trashed or others) else folder
