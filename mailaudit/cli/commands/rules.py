import io
import logging
import sys
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import typer

from mailaudit.accounts.conditions import Conditions
from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.gathering import show_gathering
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_lines, print_rows, print_view
from mailaudit.cli.shared import Yes, catch_up
from mailaudit.errors import UsageError
from mailaudit.rules.change import account_with, add_rule, drop_rule, plan_gathering
from mailaudit.rules.listing import AS_ON_DISK, Spelling, owners_rules
from mailaudit.rules.proposed import folders_to_close, habits_as_rules
from mailaudit.rules.rows import Rule
from mailaudit.rules.sieve import can_be_written, is_exported, sieve_script
from mailaudit.rules.terminal import NO_HABITS, describe_made, rules_view
from mailaudit.views.plain import counted, one_line

log = logging.getLogger(__name__)

# The most that some servers take.
SMALL_SCRIPT_BYTES = 32 << 10


class RuleAction(StrEnum):
    ADD = "add"
    DROP = "drop"
    GATHER = "gather"


@dataclass(frozen=True)
class NewRule:
    into: Annotated[str | None, typer.Option(metavar="FOLDER", help="For add: file new mail there.")] = None
    leave: Annotated[bool, typer.Option("--leave", help="For add: leave the mail alone, wherever it is.")] = False
    sender: Annotated[str | None, typer.Option("--from", metavar="ADDRESS", help="Or @DOMAIN.")] = None
    to: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Or @DOMAIN; in To or Cc.")] = None
    list_id: Annotated[str | None, typer.Option("--list", metavar="ID", help="As in the header List-Id.")] = None
    subject: Annotated[str | None, typer.Option(metavar="WORDS", help="The subject holds each of them.")] = None
    create: Annotated[bool, typer.Option("--create", help="Create the folder of --into if there is none.")] = False
    anyway: Annotated[bool, typer.Option("--anyway", help="Also if it matches nearly all mail.")] = False


@dataclass(frozen=True)
class RuleListing:
    sieve: Annotated[bool, typer.Option("--sieve", help="Print them as a Sieve script, for you to install.")] = False
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Propose only those with the most mail.")] = None
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="For mail on disk: what the server puts before folders, as INBOX.")
    ] = ""
    separator: Annotated[
        str, typer.Option(metavar="TEXT", help="For mail on disk: what the server puts between folders.")
    ] = "/"


def rules(
    scope: Scope,
    new: NewRule,
    listing: RuleListing,
    action: Annotated[
        RuleAction | None, typer.Argument(metavar="ACTION", help="gather makes a plan for the older mail of a rule.")
    ] = None,
    number: Annotated[int | None, typer.Argument(metavar="N", help="For drop and gather: the rule.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="For gather: carry out the plan, as one batch.")] = False,
    output: OutputFormat = Format.TABLE,
    yes: Yes = False,
) -> None:
    if (number is None) == (action in (RuleAction.DROP, RuleAction.GATHER)):
        raise UsageError("`rules drop` and `rules gather` take a rule's number, and nothing else does.")
    if (new != NewRule() and action != RuleAction.ADD) or (apply and action != RuleAction.GATHER):
        raise UsageError("Conditions, --into and --leave are for `rules add`, and --apply is for `rules gather`.")
    if action and listing != RuleListing():
        raise UsageError("--sieve, --limit, --prefix and --separator are for the list. Use them with `rules` alone.")
    if action == RuleAction.ADD:
        _add(scope, new, output)
    elif number is None:
        _list(scope.workspaces(), listing, output)
    elif action == RuleAction.GATHER:
        catch_up(work := account_with(scope.workspaces(), number))
        show_gathering(work, plan_gathering(work, number), output, None, apply=apply, yes=yes)
    elif output == Format.JSONL:
        print_rows([drop_rule(account_with(scope.workspaces(), number), number)])
    else:
        dropped = drop_rule(account_with(scope.workspaces(), number), number)
        print_lines(
            [f"Dropped rule {number}: {dropped.text}.", f"To undo it: mailaudit undo --batch {dropped.batch}"], ""
        )


def _add(scope: Scope, new: NewRule, output: Format) -> None:
    if new.leave == (new.into is not None):
        raise UsageError("Say what the rule does: either --into FOLDER or --leave.")
    conditions = Conditions.typed(new.sender, new.to, new.list_id, new.subject)
    catch_up(work := scope.only_workspace())
    made = add_rule(work, conditions, new.into, create=new.create, anyway=new.anyway)
    if output == Format.JSONL:
        print_rows([made])
        log.info("%s", one_line(" ".join(describe_made(made))))
    else:
        print_lines(describe_made(made), "")


def _list(works: list[Workspace], asked: RuleListing, output: Format) -> None:
    spelling = Spelling(asked.prefix, asked.separator)
    if spelling != AS_ON_DISK and not any(work.account.mailbox for work in works):
        raise UsageError("--prefix and --separator are for mail on disk. Leave them out: a server tells its own.")

    def show(work: Workspace) -> None:
        catch_up(work)
        with work.store() as store:
            found = owners_rules(store, work, spelling)
        found += habits_as_rules(work, spelling)[: asked.limit]
        if asked.sieve:
            _print_script(list(filter(is_exported, found)))
            if found and work.account.mailbox and spelling == AS_ON_DISK:
                log.info("Folders are named as on disk. If your server's differ, give --prefix and --separator.")
        elif output == Format.JSONL:
            print_rows(found)
        else:
            print_heading(work.name, works)
            print_view(rules_view(found + folders_to_close(work)))

    options.for_each([options.only_one(works)] if asked.sieve else works, show)


def _print_script(found: list[Rule]) -> None:
    written = list(filter(can_be_written, found))
    for rule in found:
        if not can_be_written(rule):
            log.warning("Left out a rule for %s: Sieve cannot spell a character in it.", one_line(rule.folder))
        elif rule.folder and not rule.mailbox:
            log.warning("The script leaves the mail of rule %s in the inbox. %s", rule.number, one_line(rule.problem))
    script = sieve_script(written)
    # Sieve is UTF-8 with CRLF, whatever the locale and the system.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    sys.stdout.write(script)
    log.info("%s", f"The script has {counted(len(written), 'rule')}. Nothing was uploaded." if found else NO_HABITS)
    if (size := len(script.encode())) > SMALL_SCRIPT_BYTES:
        log.warning("It has %s bytes. If your server refuses that, --limit N keeps the N busiest rules.", f"{size:,}")
