"""What filing by itself would have done."""

from dataclasses import dataclass

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import AutoFile
from mailaudit.filing.replay import Trial, replay, trial_of
from mailaudit.filing.watchdog import why_stopped
from mailaudit.views.row import InAccount, TextOrNull


@dataclass(frozen=True)
class LastMonth(Trial, InAccount):
    auto_file: AutoFile
    stopped: TextOrNull


def try_last_month(work: Workspace) -> LastMonth:
    """Each message is asked about before it is learnt. To file one that the owner left is wrong too."""
    with work.store() as store:
        trial, stopped = trial_of(replay(store, work)), why_stopped(store, work.account, store.now())
    return LastMonth(**vars(trial), auto_file=work.account.auto_file, stopped=stopped, account=work.name)
