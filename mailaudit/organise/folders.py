"""Every folder of an account, with its role and the reason."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import computed_field

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.quiet import quiet_folders
from mailaudit.accounts.records import RolesByMail
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account, Role
from mailaudit.folders.claims import claim_in
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import is_inside_its_use, system_use
from mailaudit.folders.roles import TOPIC_BY_DEFAULT, RoleChoice, role_by_name
from mailaudit.learning.load import load_placements
from mailaudit.sources.base import encode_folder_path
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.run import is_fetched, sync_from
from mailaudit.sync.windows import limits
from mailaudit.views.row import Row, Time, described


@dataclass(frozen=True)
class ListedFolder(Row):
    account: str
    folder: Annotated[str, described("Decoded, with / between levels, and without the server's prefix")]
    messages: int | None
    role: Role | Literal["excluded"]
    why: str
    closed: bool = False
    quiet_since: Annotated[Time | None, described("By command: its newest mail, if it might be closed")] = None


@dataclass(frozen=True)
class FollowedFolder(ListedFolder):
    messages: int
    role: Role

    @computed_field(description="The same with each level in modified UTF-7")
    def encoded(self) -> str:
        return encode_folder_path(self.folder)


def list_folders(work: Workspace) -> list[ListedFolder]:
    """Syncs first, since roles also rest on the mail."""
    with work.source() as source:
        listed = source.folders()
        sync_from(source, work)
    with work.store() as store:
        load_placements(store, work.account)
        account = with_renamed_exclusions(store, work.account)
        quiet = quiet_folders(store, work.account)
    followed = (replace(row, quiet_since=quiet.get(row.folder)) for row in followed_folders(work))
    return with_unfetched([*followed], listed, work.name, account)


def with_unfetched(
    fetched: list[ListedFolder], listed: list[Folder], name: str, account: Account
) -> list[ListedFolder]:
    rows = {row.folder: row for row in fetched}
    for folder in listed:
        if account.excludes(folder.path):
            row = ListedFolder(name, folder.path, None, "excluded", "excluded in the configuration; never fetched")
        elif claim_in(folder.path):
            row = ListedFolder(name, folder.path, None, Role.SYSTEM, "it says which machine files by itself")
        elif is_fetched(folder, account):
            row = ListedFolder(name, folder.path, None, Role.SYSTEM, "it could not be read")
        else:
            why = f"it is {'in ' * is_inside_its_use(folder)}the {system_use(folder)} folder; never fetched"
            row = ListedFolder(name, folder.path, None, Role.SYSTEM, why)
        rows.setdefault(folder.path, row)
    return [rows[path] for path in sorted(rows, key=str.casefold)]


def followed_folders(work: Workspace) -> list[FollowedFolder]:
    """Roles that rest on the mail are as of the last time that it was all read."""
    with work.store() as store, store.transaction(write=False):
        recorded = store.records.get(RolesByMail)
        roles, reasons = recorded.roles, recorded.reasons
        topics, windows, rows = Labels.read(store, work.account).topics.values(), limits(store), []
        closed = RuleBook(store).closed
        namesakes = {
            path: [other for other in topic.folders if other != path] for topic in topics for path in topic.folders
        }
        for stored in store.folders.present():
            path, key = stored.folder.path, stored.id
            by_mail = RoleChoice(roles[key], reasons.get(key, "its mail says so")) if key in roles else None
            choice, others = (
                role_by_name(stored.folder, work.account) or by_mail or TOPIC_BY_DEFAULT,
                namesakes.get(path),
            )
            why = f"one topic with {', '.join(others[:3])}{' and more' * (len(others) > 3)}" if others else choice.why
            why += f"; {windows[stored.id]}" if stored.id in windows else ""
            rows.append(
                FollowedFolder(work.name, path, store.mirror.size_of(stored.id), choice.role, why, key in closed)
            )
        return rows
