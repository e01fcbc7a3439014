"""Which folders are topics, and why."""

from dataclasses import dataclass

from mailaudit.config import Account
from mailaudit.domain import Folder, Role
from mailaudit.text.folder_names import system_use


@dataclass(frozen=True)
class Casting:
    role: Role
    why: str


def cast(folder: Folder, account: Account) -> Casting:
    if role := account.role_of(folder.path):
        return Casting(role, "set in the configuration")
    if use := system_use(folder):
        return Casting(Role.INBOX if use == "inbox" else Role.SYSTEM, f"the {use} folder")
    return Casting(Role.TOPIC, "a folder of your own")
