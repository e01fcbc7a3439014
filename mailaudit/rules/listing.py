"""What the owner has said, each with what it has done lately. It is read from the state alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mailaudit.accounts.rulebook import MailRule, RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.filing.claim import other_machine
from mailaudit.findings.answer import Answer, describe_answer
from mailaudit.mail.message import Envelope
from mailaudit.rules.habits import DAY
from mailaudit.rules.rows import Rule
from mailaudit.sources.base import decode_folder_name
from mailaudit.sources.imap.quirks import PROTON_ROOT
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.events import Event, State
from mailaudit.store.rules import Effect, StoredRule
from mailaudit.sync.records import ListedFolders
from mailaudit.views.plain import counted

LATELY_DAYS = 30
_LATELY = f"in the last {LATELY_DAYS} days"


@dataclass(frozen=True)
class Spelling:
    """How the server names the folders of mail on disk, which the disk does not tell."""

    prefix: str = ""
    separator: str = "/"

    def names(self, store: AccountStore, work: Workspace) -> dict[str, str]:
        """By path."""
        listed = store.records.get(ListedFolders).paths or []
        # Proton Bridge puts this in front on the user's computer. Proton's own filters do not know it.
        added = f"{PROTON_ROOT}/" if "Starred" in listed and PROTON_ROOT not in listed else ""
        return {
            folder.path: self.prefix + folder.path.replace("/", self.separator).removeprefix(self.prefix)
            if work.account.mailbox
            else decode_folder_name(folder.name).removeprefix(added)
            for folder in (stored.folder for stored in store.folders.present())
        }


AS_ON_DISK = Spelling()


def owners_rules(store: AccountStore, work: Workspace, spelling: Spelling = AS_ON_DISK) -> list[Rule]:
    """Those about mail in their order, then the closed folders, then the kept senders and pairs."""
    book, kept, since = RuleBook(store), numbered_answers(store), store.now() - LATELY_DAYS * DAY
    if not (book or kept):
        return []
    numbers, paths, names = (
        list(store.search.newest_first(after=since)),
        store.folders.paths(),
        spelling.names(store, work),
    )
    recent = dict(zip(numbers, store.messages.envelopes(numbers), strict=True))

    def lying_in(folder: int) -> list[Envelope]:
        return [recent[number] for number in store.search.newest_first(folder=folder, after=since) if number in recent]

    rows = [
        replace(row, mailbox=names[rule.path]) if rule.files else row
        for rule, row in zip(book.rules, _about_mail(store, work, book, recent, since), strict=True)
    ]
    for folder, rule in book.closed.items():
        path, count = paths[folder], len(lying_in(folder))
        row = Rule(rule.id, "you", Effect.CLOSE, f"{path} is closed", path, "folder", path, lately=count)
        rows.append(replace(row, record=f"{counted(count, 'message')} came to it {_LATELY}."))
    for number, (folder, kind, what) in kept.items():
        if kind == AnswerKind.PAIR:
            text, count = (
                describe_answer(Answer(kind, paths[folder], paths[what])),
                len(lying_in(folder) + lying_in(what)),
            )
            row = Rule(number, "you", Effect.KEEP_PAIR, text, paths[folder], "answer", paths[what])
        else:
            text = describe_answer(Answer(kind, paths[folder], what))
            count = sum(what in (mail.origin, mail.sender or mail.sender_name) for mail in lying_in(folder))
            row = Rule(number, "you", Effect.KEEP_SENDER, text, paths[folder], "answer", what, sender=what)
        rows.append(replace(row, lately=count, record=f"It covers {counted(count, 'message')} that came {_LATELY}."))
    return [replace(row, account=store.name) for row in rows]


def numbered_answers(store: AccountStore) -> dict[int, StoredAnswer]:
    """The kept senders and pairs. Each gets its number when it is first listed."""
    answers = [answer for answer in dict.fromkeys(store.answers.rules()) if answer.folder != answer.subject]

    def numbers() -> dict[StoredAnswer, int]:
        now_is = store.folders.successors()
        return {
            StoredAnswer(now_is[rule.folder or 0], AnswerKind.PAIR, now_is[rule.other])
            if rule.other
            else StoredAnswer(now_is[rule.folder or 0], AnswerKind.SENDER, rule.sender): rule.id
            for rule in reversed(store.rules.standing())
            if rule.effect in (Effect.KEEP_SENDER, Effect.KEEP_PAIR)
        }

    if set(answers) - numbers().keys():
        with store.transaction():
            known = numbers()
            for folder, kind, what in (answer for answer in answers if answer not in known):
                is_pair = kind == AnswerKind.PAIR
                store.rules.add(
                    StoredRule(Effect.KEEP_PAIR, folder, other=what)
                    if is_pair
                    else StoredRule(Effect.KEEP_SENDER, folder, what)
                )
    return dict(sorted((number, answer) for answer, number in numbers().items() if answer in answers))


def _about_mail(
    store: AccountStore, work: Workspace, book: RuleBook, recent: dict[int, Envelope], since: float
) -> Iterator[Rule]:
    filings = store.events.filed_by_rules(since)
    matched = Counter(rule.number for rule in map(book.rule_for, recent.values()) if rule)
    obstacle = other_machine(store) if work.account.takes_changes else "this mail on disk is only read"
    for order, rule in enumerate(book.rules, 1):
        conditions = rule.conditions
        own = [event for event in filings if event.detail["rule"] == rule.number]
        row = Rule(rule.number, "you", Effect.FILE, str(rule), rule.path, "subject", conditions.subject, order=order)
        row = replace(row, sender=conditions.sender, recipient=conditions.recipient, list_id=conditions.list_id)
        row = replace(
            _named(row), subject=conditions.subject, problem=_problem(rule, book.rules[: order - 1], obstacle)
        )
        if rule.folder:
            yield replace(row, lately=len(own), record=_record(store, own))
        else:
            record = f"It covers {counted(matched[rule.number], 'message')} that came {_LATELY}."
            yield replace(row, does=Effect.LEAVE, lately=matched[rule.number], record=record)


def _named(row: Rule) -> Rule:
    if row.sender:
        return replace(row, kind="sender", what=row.sender)
    if row.list_id:
        return replace(row, kind="list", what=row.list_id)
    return replace(row, kind="recipient", what=row.recipient) if row.recipient else row


def _problem(rule: MailRule, earlier: list[MailRule], obstacle: str) -> str:
    if first := next((other for other in earlier if other.conditions.key == rule.conditions.key), None):
        return f"It does nothing, since rule {first.number} comes first and is about the same mail."
    why = rule.folder and (rule.problem or obstacle)
    return f"It files nothing, since {why}." if why else ""


def _record(store: AccountStore, filings: list[Event]) -> str:
    def has_left(event: Event) -> bool:
        return event.state == State.UNDONE or store.events.moves_of(event.fingerprint)[-1].id != event.id

    left = sum(map(has_left, filings))
    return f"It filed {counted(len(filings), 'message')} {_LATELY}{f', and you took {left:,} out again' * bool(left)}."
