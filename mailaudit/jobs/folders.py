"""Every folder of an account, with its role and the reason."""

from mailaudit.domain import Role
from mailaudit.jobs.filing import load_filing
from mailaudit.jobs.sync import sync_from
from mailaudit.jobs.workspace import Workspace
from mailaudit.report.rows import Row
from mailaudit.text.folder_names import system_use


def list_folders(work: Workspace) -> list[Row]:
    """Syncs first, since roles also rest on the mail."""
    with work.source() as source:
        listed = source.folders()
        sync_from(source, work)
    rows = {row["folder"]: row for row in mirrored_folders(work)}
    for folder in listed:
        excluded = work.account.excludes(folder.path)
        why = "excluded in the configuration" if excluded else f"it is the {system_use(folder)} folder"
        rows.setdefault(
            folder.path, _row(work, folder.path, None, "excluded" if excluded else Role.SYSTEM, f"{why}; never fetched")
        )
    return [rows[path] for path in sorted(rows, key=str.casefold)]


def mirrored_folders(work: Workspace) -> list[Row]:
    with work.store() as store:
        filing = load_filing(store, work.account)
    topic_of = {path: topic for topic in filing.topics for path in topic.folders}
    rows = []
    for folder in filing.folders.values():
        others = (
            [path for path in topic_of[folder.path].folders if path != folder.path] if folder.path in topic_of else []
        )
        why = (
            f"one topic with {', '.join(others[:3])}{' and more' * (len(others) > 3)}" if others else folder.casting.why
        )
        rows.append(_row(work, folder.path, folder.size, folder.casting.role, why))
    return rows


def _row(work: Workspace, path: str, size: int | None, role: str, why: str) -> Row:
    return {"account": work.name, "folder": path, "messages": size, "role": role, "why": why}
