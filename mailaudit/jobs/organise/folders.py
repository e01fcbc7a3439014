"""Every folder of an account, with its role and the reason."""

from typing import Literal

from mailaudit.config import Account
from mailaudit.domain import Folder, Role
from mailaudit.jobs.learning.load import load_placements
from mailaudit.jobs.sync.exclusion import with_renamed_exclusions
from mailaudit.jobs.sync.run import is_fetched, sync_from
from mailaudit.jobs.sync.windows import limits
from mailaudit.jobs.workspace import Workspace
from mailaudit.report.schema import ListedFolder
from mailaudit.text.claims import claim_in
from mailaudit.text.folder_names import is_inside_its_use, system_use


def list_folders(work: Workspace) -> list[ListedFolder]:
    """Syncs first, since roles also rest on the mail."""
    with work.source() as source:
        listed = source.folders()
        sync_from(source, work)
    with work.store() as store:
        account = with_renamed_exclusions(store, work.account)
    return with_unfetched(mirrored_folders(work), listed, work.name, account)


def with_unfetched(
    fetched: list[ListedFolder], listed: list[Folder], name: str, account: Account
) -> list[ListedFolder]:
    rows = {row["folder"]: row for row in fetched}
    for folder in listed:
        if account.excludes(folder.path):
            row = folder_row(name, folder.path, None, "excluded", "excluded in the configuration; never fetched")
        elif claim_in(folder.path):
            row = folder_row(name, folder.path, None, Role.SYSTEM, "it says which machine files by itself")
        elif is_fetched(folder, account):
            row = folder_row(name, folder.path, None, Role.SYSTEM, "it could not be read")
        else:
            why = f"it is {'in ' * is_inside_its_use(folder)}the {system_use(folder)} folder; never fetched"
            row = folder_row(name, folder.path, None, Role.SYSTEM, why)
        rows.setdefault(folder.path, row)
    return [rows[path] for path in sorted(rows, key=str.casefold)]


def mirrored_folders(work: Workspace) -> list[ListedFolder]:
    with work.store() as store:
        placements, windows = load_placements(store, work.account), limits(store)
    topic_of = {path: topic for topic in placements.topics for path in topic.folders}
    rows = []
    for folder in placements.folders.values():
        others = (
            [path for path in topic_of[folder.path].folders if path != folder.path] if folder.path in topic_of else []
        )
        why = (
            f"one topic with {', '.join(others[:3])}{' and more' * (len(others) > 3)}" if others else folder.choice.why
        )
        why += f"; {windows[folder.id]}" if folder.id in windows else ""
        rows.append(folder_row(work.name, folder.path, folder.size, folder.choice.role, why))
    return rows


def folder_row(account: str, path: str, size: int | None, role: Role | Literal["excluded"], why: str) -> ListedFolder:
    return {"account": account, "folder": path, "messages": size, "role": role, "why": why}
