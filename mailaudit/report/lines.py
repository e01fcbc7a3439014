"""What was done, a line each."""

from mailaudit.domain import Keep, Moved, Rule, Synced
from mailaudit.report.plain import counted, one_line

_RULES = {
    Keep.MESSAGE: "{what} is fine in {folder}",
    Keep.SENDER: "Mail from {what} is fine in {folder}",
    Keep.PAIR: "Nothing is reported between {folder} and {what}",
}


def describe_rule(rule: Rule) -> str:
    return one_line(_RULES[rule.kind].format(what=rule.what, folder=rule.folder))


def describe_move(moved: Moved) -> str:
    verb = "Not moved" if moved.problem else "Moved" if moved.batch else "Would move"
    what = f"{moved.envelope.id} “{moved.envelope.subject[:60]}”: {moved.source} → {moved.target}"
    return one_line(f"{verb} {what}{f' ({moved.problem})' * bool(moved.problem)}")


def describe_sync(name: str, synced: Synced) -> str:
    changes = {
        "fetched": synced.fetched,
        "found in a new place": synced.recognised,
        "gone from a folder": synced.removed,
    }
    news = ", ".join(f"{number:,} {what}" for what, number in changes.items() if number)
    return one_line(f"{name}: {counted(synced.folders, 'folder')}; {news or 'nothing new'}.")
