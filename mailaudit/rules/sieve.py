"""Rules as a Sieve script (RFC 5228). Text from mail stands only in quoted strings, never in a comment or a pattern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mailaudit.accounts.conditions import Conditions
from mailaudit.rules.rows import Rule
from mailaudit.store.rules import Effect
from mailaudit.views.plain import inert

_HEADING = """\
# Written by `mailaudit rules --sieve`. Your own rules come first, and then those that mailaudit proposes,
# each with how much of that mail you filed there.
# Put your spam rule above these. Mail that no rule takes stays in the inbox."""


def is_exported(rule: Rule) -> bool:
    """One that leaves mail alone keeps it from the rules after it."""
    return rule.does in (Effect.FILE, Effect.LEAVE)


def can_be_written(rule: Rule) -> bool:
    """Plain Sieve has no escape for control characters, nor for bytes that are not UTF-8."""
    text = str(rule.conditions) + rule.mailbox
    return inert(text) == text and set(text).isdisjoint("\t\n\ufffd")


def sieve_script(rules: Sequence[Rule]) -> str:
    """Of rules that are exported and can be written. The owner's are in their order; no message fits two others."""
    extensions = '["fileinto", "date"]' if any(rule.year for rule in rules) else '"fileinto"'
    lines, proposed = [*_HEADING.splitlines(), f"require {extensions};"], [rule for rule in rules if not rule.number]
    for rule in (rule for rule in rules if rule.number):
        tests, filing = ", ".join(_tests(rule.conditions)), f"fileinto {_quoted(rule.mailbox)}; " * bool(rule.mailbox)
        lines += ["", f"# Your rule {rule.number}", f"if allof ({tests}) {{ {filing}stop; }}"]
    lines += _blocks([rule for rule in proposed if rule.kind == "list"])
    if senders := [rule for rule in proposed if rule.kind == "sender"]:
        lines += ["", "# What a sender writes to a list is the list's mail.", 'if not header :matches "list-id" "?*" {']
        lines += [*(f"  {line}" for line in _blocks(senders) if line), "}"]
    return "".join(f"{line}\r\n" for line in lines)


def _blocks(rules: Sequence[Rule]) -> Iterator[str]:
    """One for each folder, since servers limit a script's size."""
    by_target: defaultdict[tuple[str, int], list[Rule]] = defaultdict(list)
    for rule in rules:
        by_target[rule.mailbox, rule.year or 0].append(rule)
    for (mailbox, year), alike in sorted(by_target.items()):
        yield ""
        yield f'if allof (date :originalzone "date" "year" "{year}", anyof (' if year else "if anyof ("
        for rule in alike:
            [test] = _tests(rule.conditions)
            yield f"  {test}{',' * (rule is not alike[-1])} # {rule.filed} of {rule.messages}"
        yield f"{'))' if year else ')'} {{ fileinto {_quoted(mailbox)}; stop; }}"


def _tests(conditions: Conditions) -> Iterator[str]:
    """A message must pass them all."""
    if conditions.sender:
        yield _address('"from"', conditions.sender)
    if conditions.recipient:
        yield _address('["to", "cc"]', conditions.recipient)
    if list_id := conditions.list_id:
        # RFC 2919 asks for the brackets, and some lists leave them out.
        yield f'anyof (header :contains "list-id" {_quoted(f"<{list_id}>")}, header :is "list-id" {_quoted(list_id)})'
    for spellings in conditions.spellings:
        yield f'header :contains "subject" [{", ".join(map(_quoted, spellings))}]'


def _address(headers: str, address: str) -> str:
    is_domain = address.startswith("@")
    test = f"address {':domain ' * is_domain}:is {headers} {_quoted(address[is_domain:])}"
    # Dovecot 2.3 finds no address in "Name <jörg@example.org>".
    bracketed = f"header :contains {headers} {_quoted('<' * (not is_domain) + address + '>')}"
    return f"anyof ({test}, {bracketed})" if not address.isascii() else test


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
