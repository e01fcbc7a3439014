"""What filing by itself would have done."""

from mailaudit.domain import Trial
from mailaudit.jobs.audit.replay import Replayed, replay
from mailaudit.jobs.filing.watchdog import is_sure_enough
from mailaudit.jobs.learning.load import load_placements
from mailaudit.jobs.workspace import Workspace

MONTH_SECONDS = 30 * 86400


def try_last_month(work: Workspace) -> Trial:
    """Each message is asked about before it is learnt. To file one that the owner left is wrong too."""
    with work.store() as store:
        load_placements(store, work.account)
        return trial_of(replay(store, work))


def trial_of(replayed: list[Replayed], seconds: float = MONTH_SECONDS) -> Trial:
    latest = [one for one in replayed if one.sent > replayed[-1].sent - seconds]
    filed = [one for one in latest if is_sure_enough(one.sure, one.confidence)]
    return Trial(len(latest), len(filed), sum(not one.is_right for one in filed))
