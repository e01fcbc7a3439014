"""The messages that a call names."""

from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.files import read_file
from mailaudit.mail.reader import read_message
from mailaudit.sync.naming import as_ids

Ids = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="ID...", help="As shown by audit and in the digest; or a Message-ID; or - for a message on stdin."
    ),
]


def ids_of(works: list[Workspace], names: list[str] | None) -> list[str]:
    return as_ids(works, [read_message(read_file(name)).envelope if name == "-" else name for name in names or ()])
