"""What filing by itself would have done."""

from mailaudit.domain import Trial
from mailaudit.jobs.audit.replay import replay, trial_of
from mailaudit.jobs.workspace import Workspace


def try_last_month(work: Workspace) -> Trial:
    """Each message is asked about before it is learnt. To file one that the owner left is wrong too."""
    with work.store() as store:
        return trial_of(replay(store, work))
