"""What filing by itself would have done."""

from mailaudit.domain import Trial
from mailaudit.jobs.audit.replay import replay
from mailaudit.jobs.learning.load import load_placements
from mailaudit.jobs.workspace import Workspace

MONTH_SECONDS = 30 * 86400


def try_last_month(work: Workspace) -> Trial:
    """Each message is asked about before it is learnt. To file one that the owner left is wrong too."""
    with work.store() as store:
        load_placements(store, work.account)
        replayed = replay(store, work)
    month = [one for one in replayed if one.sent > replayed[-1].sent - MONTH_SECONDS]
    return Trial(len(month), sum(one.sure for one in month), sum(one.sure and not one.is_right for one in month))
