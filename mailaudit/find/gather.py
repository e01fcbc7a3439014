"""A plan to move what a search finds. Nothing moves."""

from mailaudit.accounts.lookup import id_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.find.search import Wanted, search
from mailaudit.plans.gather import draft_gathering
from mailaudit.plans.plan import Plan
from mailaudit.plans.stored import save


def plan_found(work: Workspace, wanted: Wanted, into: str, *, create: bool) -> Plan:
    with work.store() as store:
        with store.transaction(write=False):
            found = list(search(store, wanted))
            plan = draft_gathering(store, work, found, into, create=create, source=id_of(store, wanted.folder))
        return save(store, plan)
