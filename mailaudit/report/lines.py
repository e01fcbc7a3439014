"""What was done, a line each."""

from collections.abc import Sequence

from mailaudit.domain import Keep, Moved, Rule, Synced, Trial
from mailaudit.report.plain import counted, one_line

MOST_FAILURES = 20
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


def describe_batch(moves: Sequence[Moved]) -> list[str]:
    """For more moves than anyone would read: those that failed, and the sum."""
    done, failed = [one for one in moves if not one.problem], [describe_move(one) for one in moves if one.problem]
    lines = failed[:MOST_FAILURES] + [f"And {len(failed[MOST_FAILURES:]):,} more like these."] * bool(
        failed[MOST_FAILURES:]
    )
    if done:
        folders = counted(len({one.target for one in done}), "folder")
        lines.append(
            f"Moved {counted(len(done), 'message')} into {folders}. To undo it: mailaudit undo --batch {done[0].batch}"
        )
    return lines or ["Nothing was moved."]


def describe_trial(trial: Trial) -> str:
    if not trial.filed:
        return "Of your last month of mail, mailaudit would have filed nothing by itself: it is not sure enough yet."
    return (
        f"Of the {counted(trial.messages, 'message')} of your last month, mailaudit would have filed "
        f"{trial.filed:,} by itself, {trial.wrong or 'none'} of them otherwise than you did."
    )
