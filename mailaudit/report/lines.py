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
    verb = (
        "Not confirmed"
        if moved.unconfirmed
        else "Not moved"
        if moved.problem
        else "Moved"
        if moved.batch
        else "Would move"
    )
    what = f"{moved.envelope.id} “{moved.envelope.subject[:60]}”: {moved.source} → {moved.target}"
    return one_line(f"{verb} {what}{f' ({moved.problem})' * bool(moved.problem)}")


def describe_sync(name: str, synced: Synced) -> str:
    # On disk a moved message is read again, and on a server it is recognised.
    refetched = max(0, synced.moved - synced.recognised)
    changes = {
        "fetched": synced.fetched - refetched,
        "moved": synced.moved,
        "found in a new place": synced.recognised - synced.moved,
        "gone from a folder": synced.removed - synced.moved,
    }
    counts = [f"{number:,} {what}" for what, number in changes.items() if number > 0]
    renames = [f"{old} is now {new}" for old, new in synced.renamed.items()]
    news = ", ".join(counts + (renames if len(renames) <= 3 else [f"{counted(len(renames), 'folder')} renamed"]))
    return one_line(f"{name}: {counted(synced.folders, 'folder')}; {news or 'nothing new'}.")
