import logging
from collections.abc import Callable
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.pairing import page_link
from mailaudit.audit.run import audit
from mailaudit.cli import options
from mailaudit.cli.options import Scope
from mailaudit.cli.output import print_heading, print_view
from mailaudit.cli.page import open_page
from mailaudit.cli.shared import catch_up, choose
from mailaudit.errors import MailauditError
from mailaudit.findings import keep as answers
from mailaudit.findings.answer import describe_answer
from mailaudit.findings.finding import Finding, by_thread
from mailaudit.findings.open import still_open
from mailaudit.findings.terminal import finding_view
from mailaudit.plans.move import Route, move
from mailaudit.plans.moved import Moved
from mailaudit.plans.terminal import describe_move
from mailaudit.plans.undo import undo
from mailaudit.store.answers import AnswerKind
from mailaudit.views.message import is_long, text_view

log = logging.getLogger(__name__)

KEYS = {
    "m": "move",
    "o": "other folder",
    "k": "keep",
    "s": "keep sender here",
    "p": "keep pair",
    "t": "whole text",
    "n": "next",
    "u": "undo",
    "q": "quit",
}


def review(
    scope: Scope,
    web: Annotated[bool, typer.Option("--web", help="Open the daemon's review page in a browser instead.")] = False,
) -> None:
    if web:
        open_page(page_link(scope.state_dir, "findings"))
        return
    works = scope.workspaces()

    def review_one(work: Workspace) -> None:
        catch_up(work)
        result = audit(work, shown=True)
        print_heading(work.name, works)
        if not result.findings:
            print(result.obstacle or "There is nothing to review.")
        _Review(
            work,
            by_thread(sorted(result.findings, key=lambda finding: (not finding.mishap, -(finding.confidence or 0)))),
        ).run()

    options.for_each(works, review_one)


def _all_back(moved: list[Moved]) -> None:
    if failed := [describe_move(move) for move in moved if move.problem]:
        raise MailauditError("\n".join(failed))


class _Review:
    def __init__(self, work: Workspace, threads: list[list[Finding]]) -> None:
        self._work, self._threads = work, threads
        self._history: list[tuple[int, Callable[[], object]]] = []

    def run(self) -> None:
        at = 0
        while at < len(self._threads) or (self._history and self._ask("uq", "That was the last.") == "u"):
            try:
                at = self._visit(at) if at < len(self._threads) else self._undo()
            except MailauditError as error:
                log.error("%s", error)

    def _visit(self, at: int) -> int:
        """Returns which to show next."""

        thread = self._threads[at]
        if not (messages := self._still_open(thread)):
            return at + 1
        with self._work.store() as store:
            [message] = store.messages.read(messages[:1])
        print_view(finding_view(thread, f"{at + 1} of {len(self._threads)}", message))
        movable, misfiled = self._work.account.takes_changes, bool(thread[0].suggested)
        possible = {
            "m": movable and misfiled,
            "o": movable,
            "p": misfiled,
            "t": is_long(message),
            "u": bool(self._history),
        }
        while (key := self._ask("".join(key for key in KEYS if possible.get(key, True)))) == "t":
            print_view(text_view(message, whole=True))
        if key == "q":
            raise typer.Exit
        return self._undo() if key == "u" else at + self._act(key, at, messages)

    def _ask(self, keys: str, lead: str = "") -> str:
        return choose({key: KEYS[key] for key in keys}, lead)

    def _still_open(self, thread: list[Finding]) -> list[int]:
        with self._work.store() as store:
            return still_open(store, thread)

    def _act(self, key: str, at: int, messages: list[int]) -> bool:
        """Returns whether to go on to the next."""

        if key in "mo":
            to = input("Folder: ").strip() if key == "o" else None
            moved = (
                move(self._work, list(map(Route, messages)), to, source=self._threads[at][0].folder) if to != "" else []
            )
            print("\n".join(map(describe_move, moved)))
            if batch := next((move.batch for move in moved if move.batch), None):
                self._history.append((at, lambda: _all_back(undo(self._work, batch=batch).moved)))
            return bool(moved)
        if kind := {"k": AnswerKind.MESSAGE, "s": AnswerKind.SENDER, "p": AnswerKind.PAIR}.get(key):

            def keep(forget: bool) -> list[str]:
                with self._work.store() as store:
                    return list(map(describe_answer, answers.keep(store, messages, kind, forget=forget)))

            print(".\n".join(keep(False)) + ".")
            self._history.append((at, lambda: keep(True)))
        return True

    def _undo(self) -> int:
        at, take_back = self._history[-1]
        take_back()
        self._history.pop()
        print("Undone.")
        return at
