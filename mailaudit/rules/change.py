"""Making and dropping rules, and closing and opening folders. Each is a batch that can be undone. No mail moves."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from mailaudit.accounts.conditions import Conditions
from mailaudit.accounts.labels import Labels
from mailaudit.accounts.lookup import folder_named, id_of
from mailaudit.accounts.rulebook import RuleBook, set_standing
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.findings import keep
from mailaudit.findings.answer import Answer
from mailaudit.plans.gather import draft_gathering
from mailaudit.plans.new_folders import target_named
from mailaudit.plans.plan import Plan
from mailaudit.plans.stored import save
from mailaudit.rules.listing import numbered_answers, owners_rules
from mailaudit.rules.rows import ChangedRule, Rule
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.rules import Effect, StoredRule
from mailaudit.views.plain import counted

MOST_RULES = 1000
# A rule is taken for a slip if it would file this share of at least so many messages.
NEARLY_ALL, TELLING_SIZE = 0.9, 20


def add_rule(
    work: Workspace, conditions: Conditions, into: str | None, *, create: bool = False, anyway: bool = False
) -> ChangedRule:
    """into: None to leave the mail alone. anyway: also if it matches nearly everything."""
    with work.store() as store:
        matches = _matching(store, conditions)
        if into is not None and not anyway:
            _check_is_narrow(store, work, conditions, len(matches))
        if into is not None and create and not id_of(store, into):
            with work.mover() as mover, store.locked():
                into = target_named(mover, store, work, into, create=True, dry_run=False).folder.path
        with store.transaction():
            book, batch = RuleBook(store), None
            target = None if into is None else _target(store, work, book, into)
            same = [rule for rule in book.rules if rule.conditions.key == conditions.key]
            if same and same[0].folder == target:
                number = same[0].number
            elif len(book.rules) >= MOST_RULES:
                raise UsageError(f"An account takes at most {MOST_RULES:,} rules. Drop some first.")
            else:
                effect = Effect.FILE if target else Effect.LEAVE
                number, batch = _add(store, StoredRule(effect, target, *astuple(conditions)))
                # One that was overruled is said again, and so is the newest.
                for rule in (rule for rule in same if rule.folder == target):
                    set_standing(store, store.rules.ever()[rule.number], False, batch)
        to_gather = len(_gathering(store, work, number, matches).ticked) if target else 0
        return replace(_changed(_row_of(store, work, number), batch), matches=len(matches), to_gather=to_gather)


def drop_rule(work: Workspace, number: int) -> ChangedRule:
    """Any of the list: it also opens a closed folder, and takes back a kept sender or pair."""
    with work.store() as store, store.transaction():
        row, paths = _row_of(store, work, number), store.folders.paths()
        if answer := numbered_answers(store).get(number):
            what = paths[answer.subject] if answer.kind == AnswerKind.PAIR else answer.subject
            return _changed(row, keep.drop(store, [Answer(answer.kind, paths[answer.folder], what)])[0].batch)
        set_standing(store, store.rules.ever()[number], False, batch := store.events.new_batch())
        return _changed(row, batch)


def close_folder(work: Workspace, path: str) -> ChangedRule:
    with work.store() as store, store.transaction():
        folder = folder_named(store, path)
        if folder.id in Labels.read(store, work.account).inboxes:
            raise UsageError(
                f"{folder.folder.path} is an inbox, which cannot be closed. Name a folder that you file in."
            )
        closed = RuleBook(store).closed.get(folder.id)
        number, batch = (closed.id, None) if closed else _add(store, StoredRule(Effect.CLOSE, folder.id))
        return _changed(_row_of(store, work, number), batch)


def open_folder(work: Workspace, path: str) -> ChangedRule | None:
    """None if it was not closed."""
    with work.store() as store:
        closed = RuleBook(store).closed.get(folder_named(store, path).id)
    return drop_rule(work, closed.id) if closed else None


def plan_gathering(work: Workspace, number: int) -> Plan:
    """For the stored mail that this rule would file."""
    with work.store() as store:
        matches = _matching(store, _row_of(store, work, number).conditions)
        return save(store, _gathering(store, work, number, matches))


def account_with(works: Sequence[Workspace], number: int) -> Workspace:
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            if number in store.rules.ever():
                return work
    raise _no_such_rule(number)


def _gathering(store: AccountStore, work: Workspace, number: int, matches: list[int]) -> Plan:
    book = RuleBook(store)
    rule = next((rule for rule in book.rules if rule.number == number), None)
    if not (rule and rule.files):
        raise UsageError(f"Rule {number} files no mail{f', since {rule.problem}' if rule and rule.problem else ''}.")
    envelopes = store.messages.envelopes(matches)
    own = [message for message, mail in zip(matches, envelopes, strict=True) if book.rule_for(mail) == rule]
    return draft_gathering(store, work, own, rule.path, by_rule=True)


def _add(store: AccountStore, rule: StoredRule) -> tuple[int, int]:
    """Its number, and its batch."""
    number, batch = store.rules.add(rule._replace(at=store.now())), store.events.new_batch()
    set_standing(store, rule._replace(id=number), True, batch)
    return number, batch


def _matching(store: AccountStore, conditions: Conditions) -> list[int]:
    numbers = store.search.with_parts(conditions.sender, conditions.recipient, conditions.list_id)
    mail = zip(numbers, store.messages.envelopes(numbers), strict=True)
    return [number for number, envelope in mail if conditions.match(envelope) and not envelope.is_digest]


def _check_is_narrow(store: AccountStore, work: Workspace, conditions: Conditions, matches: int) -> None:
    """One sender or list may well be all the mail that an account gets."""
    if conditions.list_id or conditions.sender:
        return
    is_all_to_the_owner = conditions == Conditions(recipient=work.account.user.lower())
    stored = store.mirror.message_count()
    if is_all_to_the_owner or matches >= max(TELLING_SIZE, NEARLY_ALL * stored):
        raise UsageError(
            f"That rule would file nearly everything: it matches {matches:,} of your {counted(stored, 'message')}. "
            "It was not made. Add a condition, or give it by command with --anyway."
        )


def _target(store: AccountStore, work: Workspace, book: RuleBook, path: str) -> int:
    folder = folder_named(store, path)
    if folder.id in Labels.read(store, work.account).inboxes:
        raise UsageError(f"{folder.folder.path} is an inbox. To keep mail there, make a rule that leaves it alone.")
    if folder.id in book.closed:
        raise UsageError(f"{folder.folder.path} is closed. Open it first, or choose another folder.")
    return folder.id


def _row_of(store: AccountStore, work: Workspace, number: int) -> Rule:
    if not (row := next((row for row in owners_rules(store, work) if row.number == number), None)):
        raise _no_such_rule(number)
    return row


def _changed(row: Rule, batch: int | None) -> ChangedRule:
    return ChangedRule(**vars(row), batch=batch)


def _no_such_rule(number: int) -> UsageError:
    return UsageError(f"There is no rule {number}, or it has been dropped. `mailaudit rules` lists them.")
