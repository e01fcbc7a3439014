"""Rules as a Sieve script (RFC 5228). Text from mail stands only in quoted strings, never in a comment or a pattern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mailaudit.rules.habits import FilingRule
from mailaudit.views.plain import inert

_HEADING = """\
# Written by `mailaudit rules --sieve`. Each comment says how much of that mail you filed there.
# Put your spam rule above these. Mail that no rule takes stays in the inbox."""


def can_be_written(rule: FilingRule) -> bool:
    """Plain Sieve has no escape for control characters, nor for bytes that are not UTF-8."""
    text = rule["what"] + rule["mailbox"]
    return inert(text) == text and set(text).isdisjoint("\t\n\ufffd")


def sieve_script(rules: Sequence[FilingRule]) -> str:
    """Of rules that can be written. No message fits two of them, so their order is only for the reader."""
    extensions = '["fileinto", "date"]' if any(rule["year"] for rule in rules) else '"fileinto"'
    lines = [*_HEADING.splitlines(), f"require {extensions};"]
    lines += _blocks([rule for rule in rules if rule["kind"] == "list"])
    if senders := [rule for rule in rules if rule["kind"] == "sender"]:
        lines += ["", "# What a sender writes to a list is the list's mail.", 'if not header :matches "list-id" "?*" {']
        lines += [*(f"  {line}" for line in _blocks(senders) if line), "}"]
    return "".join(f"{line}\r\n" for line in lines)


def _blocks(rules: Sequence[FilingRule]) -> Iterator[str]:
    """One for each folder, since servers limit a script's size."""
    by_target: defaultdict[tuple[str, int], list[FilingRule]] = defaultdict(list)
    for rule in rules:
        by_target[rule["mailbox"], rule["year"] or 0].append(rule)
    for (mailbox, year), alike in sorted(by_target.items()):
        yield ""
        yield f'if allof (date :originalzone "date" "year" "{year}", anyof (' if year else "if anyof ("
        for rule in alike:
            yield f"  {', '.join(_tests(rule))}{',' * (rule is not alike[-1])} # {rule['filed']} of {rule['messages']}"
        yield f"{'))' if year else ')'} {{ fileinto {_quoted(mailbox)}; stop; }}"


def _tests(rule: FilingRule) -> Iterator[str]:
    bare, bracketed = _quoted(rule["what"]), _quoted(f"<{rule['what']}>")
    if rule["kind"] == "list":
        # RFC 2919 asks for the brackets, and some lists leave them out.
        yield from (f'header :contains "list-id" {bracketed}', f'header :is "list-id" {bare}')
        return
    yield f'address :is "from" {bare}'
    # Dovecot 2.3 finds no address in "Name <jörg@example.org>".
    if not rule["what"].isascii():
        yield f'header :contains "from" {bracketed}'


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
