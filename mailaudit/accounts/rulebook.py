"""What the owner's rules say about a message or a folder. Every job asks here before it asks the model."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from mailaudit.accounts.conditions import Conditions
from mailaudit.mail.message import Envelope
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event
from mailaudit.store.rules import Effect, StoredRule

CLOSED = "its folder is closed"


@dataclass(frozen=True)
class MailRule:
    """One that files mail, or leaves it alone."""

    number: int
    conditions: Conditions
    folder: int | None  # as it goes by now; None to leave the mail alone
    path: str
    problem: str  # why it cannot file. Its mail then stays in the inbox
    last_event: int

    @property
    def files(self) -> bool:
        return bool(self.folder) and not self.problem

    def __str__(self) -> str:
        return f"Mail {self.conditions} {f'goes into {self.path}' if self.folder else 'is left alone'}"


class RuleBook:
    """As the store has it at this moment."""

    def __init__(self, store: AccountStore) -> None:
        self.closed: dict[int, StoredRule] = {}  # by folder
        self.closed_paths: set[str] = set()
        self.rules: list[MailRule] = []  # the first that matches holds
        # Their places in that list, by sender, domain or list; or under "".
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        if not (standing := store.rules.standing()):
            return
        folders, now_is = store.folders.ever(), store.folders.successors()
        for rule in (rule for rule in standing if rule.effect == Effect.CLOSE):
            folder = folders[now_is[rule.folder or 0]]
            # A folder that has taken in a closed one's mail stays open, unless it is that one under a new name.
            if folder.present and (folder.id == rule.folder or folder.born >= rule.at):
                self.closed[folder.id] = rule
                self.closed_paths.add(folder.folder.path)
        for rule in (rule for rule in standing if rule.effect in (Effect.FILE, Effect.LEAVE)):
            target, path, problem = now_is.get(rule.folder or 0), "", ""
            if target:
                path, is_gone = folders[target].folder.path, not folders[target].present or folders[target].is_trash
                problem = f"{path} is gone" if is_gone else f"{path} is closed" if target in self.closed else ""
            self.rules.append(MailRule(rule.id, conditions_of(rule), target, path, problem, rule.last_event))
        self.rules.sort(key=lambda rule: (rule.conditions.breadth, -rule.number))
        for place, mail_rule in enumerate(self.rules):
            self._places[mail_rule.conditions.sender or mail_rule.conditions.list_id].append(place)

    def __bool__(self) -> bool:
        return bool(self.rules or self.closed)

    def rule_for(self, envelope: Envelope) -> MailRule | None:
        if not self.rules or envelope.is_digest:
            return None
        origins = {"", envelope.sender, f"@{envelope.sender.rpartition('@')[2]}", envelope.list_id}
        places = sorted(place for origin in origins for place in self._places.get(origin, ()))
        return next((self.rules[place] for place in places if self.rules[place].conditions.match(envelope)), None)

    def why_it_stays(self, envelope: Envelope, folder: int) -> str:
        if folder in self.closed:
            return CLOSED
        if (rule := self.rule_for(envelope)) and rule.folder in (None, folder):
            return f"your rule {rule.number} {'puts it there' if rule.folder else 'leaves it alone'}"
        return ""

    def objection(self, envelope: Envelope, folder: int, target: int | None) -> str:
        """Why no job may propose that move. target: None for a folder that does not exist."""
        if why := self.why_it_stays(envelope, folder):
            return why
        if target in self.closed:
            return "the folder that it would go to is closed"
        rule = self.rule_for(envelope)
        return (
            f"your rule {rule.number} puts it in {rule.path}" if rule and rule.files and rule.folder != target else ""
        )


def conditions_of(rule: StoredRule) -> Conditions:
    return Conditions(rule.sender, rule.recipient, rule.list_id, rule.subject)


def describe(rule: StoredRule, paths: Mapping[int, str]) -> str:
    if rule.effect == Effect.CLOSE:
        return f"{paths[rule.folder or 0]} is closed"
    return str(MailRule(rule.id, conditions_of(rule), rule.folder, paths.get(rule.folder or 0, ""), "", 0))


def set_standing(store: AccountStore, rule: StoredRule, stands: bool, batch: int) -> None:
    """Puts it in force or drops it, as an event that can be undone. The caller holds a transaction."""
    made, dropped = (
        (Change.FOLDER_CLOSED, Change.FOLDER_OPENED)
        if rule.effect == Effect.CLOSE
        else (Change.RULE_MADE, Change.RULE_DROPPED)
    )
    event = Event(
        batch, store.now(), Actor.MAILAUDIT, made if stands else dropped, target=rule.folder, detail={"rule": rule.id}
    )
    store.rules.set_dropped(rule.id, not stands, store.events.add(event).id)
