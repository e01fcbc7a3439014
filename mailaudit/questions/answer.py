"""Taking down an answer, or taking it back. Nothing moves."""

from mailaudit.accounts.lookup import checked_id, id_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.plans.new_folders import check_is_followed, checked_name
from mailaudit.store.account import AccountStore
from mailaudit.store.questions import Decision, StoredQuestion
from mailaudit.sync.trash import new_folder


def answer(work: Workspace, id_: str, reply: Decision | None, into: str | None = None) -> None:
    """reply: None takes it back. into: a folder that exists, or that the plan is to make."""
    with work.store() as store, store.transaction():
        numbers = store.messages.starting_with(checked_id(id_))
        asked = [question for question in store.questions.all() if question.message in numbers]
        if len(asked) != 1:
            raise UsageError(f"Nothing has been asked about {id_}. Ask for the next question again.")
        question = asked[0]._replace(reply=reply, target=None, name=None)
        if reply == Decision.FOLDER:
            question = _with_its_folder(store, work, question, checked_name(into or ""))
        elif into:
            raise UsageError("Only the answer “folder” takes a folder.")
        if question != asked[0]:
            store.questions.put(question._replace(at=store.now()))


def _with_its_folder(store: AccountStore, work: Workspace, question: StoredQuestion, path: str) -> StoredQuestion:
    if (target := id_of(store, path)) == store.folders.successors()[question.folder]:
        return question._replace(reply=Decision.LEAVE)
    if target:
        return question._replace(target=target)
    check_is_followed(store, work, new_folder(store, path))
    return question._replace(name=path)
