"""The name of the empty folder by which a mailbox tells which machine files its mail by itself."""

import re
from typing import NamedTuple

_NAME = re.compile(r"(?:Folders/|INBOX/)?mailaudit files from ([\w-]+) (\d{1,9})-([0-9a-f]{8})", re.ASCII)


class Claim(NamedTuple):
    """Of several, the greatest holds."""

    turn: int
    machine: str
    host: str

    @property
    def name(self) -> str:
        return f"mailaudit files from {self.host} {self.turn}-{self.machine}"


def claim_in(path: str) -> Claim | None:
    return Claim(int(found[2]), found[3], found[1]) if (found := _NAME.fullmatch(path)) else None
