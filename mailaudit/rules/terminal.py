"""The senders and lists that always go to one folder."""

from collections.abc import Sequence

from rich.table import Column, Table

from mailaudit.rules.habits import FilingRule
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import day


def rules_table(rules: Sequence[FilingRule]) -> Table:
    view = table(
        Column("Folder", overflow="fold"),
        Column("Sender or list", overflow="fold"),
        Column("Filed there", justify="right", no_wrap=True),
        Column("Since", no_wrap=True),
        Column("Latest", no_wrap=True),
    )
    for rule in sorted(rules, key=lambda rule: rule["folder"].casefold()):
        who = f"{rule['name']} <{rule['what']}>" if rule["name"] else rule["what"]
        view.add_row(
            cell(rule["folder"] + (f" (mail of {rule['year']})" if rule["year"] else "")),
            cell(f"list {who}" if rule["kind"] == "list" else who),
            f"{rule['filed']:,} of {rule['messages']:,}",
            day(rule["first"].timestamp()),
            day(rule["last"].timestamp()),
        )
    return view
