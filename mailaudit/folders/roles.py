"""Which folders are topics, and why."""

from dataclasses import dataclass
from functools import lru_cache

from mailaudit.config import Account, Role
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import (
    UNLABELLED,
    is_archive,
    is_inside_its_use,
    is_workflow,
    split_period,
    system_use,
    without_root,
)


@dataclass(frozen=True)
class RoleChoice:
    role: Role
    why: str
    by_mail: bool = False  # it is no topic, and only its mail tells that


TOPIC_BY_DEFAULT = RoleChoice(Role.TOPIC, "its name and its mail suggest no other role")


def role_by_name(folder: Folder, account: Account) -> RoleChoice | None:
    """None where only its mail can tell; as a rule it is then a topic."""
    if role := account.role_of(folder.path):
        return RoleChoice(role, "set in the configuration")
    return _usual_role(folder)


@lru_cache(maxsize=4096)
def _usual_role(folder: Folder) -> RoleChoice | None:
    if folder.special_use == UNLABELLED:
        return RoleChoice(Role.TIME, "only its archived mail without a label is read")
    if use := system_use(folder):
        role = {"inbox": Role.INBOX, "archive": Role.TIME}.get(use, Role.SYSTEM)
        if is_inside_its_use(folder):
            return RoleChoice(role, f"it is in the {use} folder")
        is_flagged = folder.special_use == use
        return RoleChoice(role, f"the server marks it as {use}" if is_flagged else f"its name means {use}")
    stem, years = split_period(folder.path)
    if all(is_archive(level) or level == "inbox" for level in stem):
        return RoleChoice(Role.TIME, "its name is a period" if years else "its name means archive")
    levels = without_root(folder.path).split("/")
    if is_workflow(levels[-1]) or is_workflow(levels[0]):
        return RoleChoice(Role.WORKFLOW, "its name is a stage of work")
    return None
