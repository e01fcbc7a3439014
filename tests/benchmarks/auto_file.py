"""A replay of each owner's last messages with auto_file = "new". The owner corrects only every other mistake.

python tests/benchmarks/auto_file.py CORPORA [OWNER...]
"""

import sys
from dataclasses import replace
from unittest.mock import patch

from corpora import OTHER_OWNERS, OWNERS, synced, write
from mailaudit.config import AutoFile
from mailaudit.filing.auto import file_new_mail
from mailaudit.filing.watchdog import why_stopped
from mailaudit.learning.online import up_to_date
from mailaudit.learning.suggest import Suggester
from mailaudit.sync.records import LastSync
from mailaudit.sync.run import sync
from quality import by_folder, letters_of

LAST = 600


def replay(letters):
    """For each message whether it was filed rightly, wrongly, or (None) not at all; and whether filing has stopped."""
    first, outcomes = len(letters) - min(LAST, len(letters) // 2), []
    with synced(by_folder(letters[:first]) | {"INBOX": []}) as work, work.store() as store:
        root, switched_on = work.account.mailbox, {"writable": True, "auto_file": AutoFile.NEW, "auto_file_limit": LAST}
        work, online = replace(work, account=work.account.model_copy(update=switched_on)), up_to_date(store, work)

        def ask(messages):
            online.catch_up(store)
            return Suggester(online, store).suggest(messages, 1)

        file_new_mail(work, ask)
        # The clock runs as the mail's dates do, so that what was filed unseen teaches in its time.
        start = store.records.get(LastSync).at - letters[first].message.envelope.sent
        for number, letter in enumerate(letters[first:]):
            with patch("time.time", return_value=start + letter.message.envelope.sent + number):
                write(root, {"INBOX": [letter.raw]}, prefix=f"{number}-")
                sync(work)
                filed = next((moved.target for moved in file_new_mail(work, ask).moved if not moved.problem), None)
                outcomes.append(filed and filed == letter.folder)
                if not filed or (filed != letter.folder and outcomes.count(False) % 2):
                    file = max((root / (filed or "INBOX")).glob("cur/*"), key=lambda path: path.stat().st_ctime_ns)
                    write(root, {letter.folder: []})
                    file.rename(root / letter.folder / "cur" / file.name)
                    sync(work)
                online.catch_up(store)
        return outcomes, bool(why_stopped(store, work.account, 1e12))


def wrong_of_filed(outcomes):
    return f"{outcomes.count(False)} of {len(outcomes) - outcomes.count(None)}"


if __name__ == "__main__":
    print("| Owner | Messages | Wrong, of those filed | In the first half | In the second | Stopped itself |")
    print("|---|---|---|---|---|---|")
    for owner in sys.argv[2:] or OWNERS + OTHER_OWNERS:
        outcomes, stopped = replay(letters_of(sys.argv[1], owner))
        half = len(outcomes) // 2
        cells = map(wrong_of_filed, (outcomes, outcomes[:half], outcomes[half:]))
        print(
            f"| {owner.removeprefix('enron-')} | {len(outcomes)} | {' | '.join(cells)} | {'yes' * stopped} |",
            flush=True,
        )
