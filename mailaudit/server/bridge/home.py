"""The route for the home screen."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from mailaudit.accounts.labels import Labels
from mailaudit.admin.worklist import Worklist, heaps_of
from mailaudit.errors import StillLearning
from mailaudit.filing.suggestions import BestFolder
from mailaudit.filing.watchdog import DAY_SECONDS
from mailaudit.model.suggestion import GUESS_BELOW
from mailaudit.server.bridge.handle import AccountHandle
from mailaudit.server.bridge.routing import Handles, new_router
from mailaudit.views.row import Row, described

router = new_router()

NEWEST_ASKED, NEWEST_SHOWN = 20, 5
MOST_COUNTED = 20_000


@dataclass(frozen=True)
class Home(Row):
    account: str
    worklist: Annotated[Worklist | None, described("Null before the first sync is through, and until it is counted")]
    counting: Annotated[bool, described("The worklist is missing or behind. Ask again for the next")]
    problem: Annotated[str, described("Why it could not be counted")]
    newest: Annotated[list[BestFolder], described("While there is no worklist: unfiled mail with a likely folder")]
    filed: Annotated[int, described("How many messages it has filed by itself in 24 hours, with those by rules")]


@router.get("/home")
def get_home(handles: Handles) -> list[Home]:
    """What is worth doing. It answers at once; the counting is done in the background."""
    return list(map(_home, handles))


def _home(handle: AccountHandle) -> Home:
    counted = handle.worklist.look()
    with handle.work.store() as store:
        filed = sum(store.now() - event.at < DAY_SECONDS for event in store.events.automatic_moves(MOST_COUNTED))
    return Home(handle.work.name, *counted, [] if counted.worklist else _newest(handle), filed)


def _newest(handle: AccountHandle) -> list[BestFolder]:
    if not handle.model.answers:
        return []
    with handle.work.store() as store:
        heaps = heaps_of(store, Labels.read(store, handle.work.account))
        if not (heap := next((folder for folder, size in heaps.items() if size), None)):
            return []
        messages = list(store.messages.read(store.mirror.newest_in(heap.id, NEWEST_ASKED)))
    with suppress(StillLearning):
        return [
            BestFolder(message.envelope, heap.folder.path, best, ranking.leave)
            for message, ranking in zip(messages, handle.model.suggest(messages, 1), strict=True)
            for best in ranking.suggestions
            if best.confidence >= GUESS_BELOW
        ][:NEWEST_SHOWN]
    return []
