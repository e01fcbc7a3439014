"""The commands. Only the one that is called is imported, so that help, completion and pipelines start quickly."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from mailaudit.cli.output import be_verbose

# In the order of --help. Each is the function of that name in its module under commands/.
COMMANDS = {
    "start": "Start mailaudit in the background, and open its page. All else can be done there.",
    "demo": "Audit, sort and watch over a fictional mailbox. Leaves nothing behind.",
    "setup": "Add an account, or sign in to one again, without the page: test it, and store it with its secret.",
    "audit": "Sync, then list misfiled and stray mail, surest first.",
    "review": "Audit, then walk through the findings, one key each.",
    "explain": "Show why a message is, or is not, a finding.",
    "keep": "Say that a message is fine where it is, for ever.",
    "move": "Move findings to their suggested folders. `undo` brings them back.",
    "undo": "Undo the last move command, any batch, or the move of single messages.",
    "history": "List who changed what, as of the last sync. `undo --batch N` takes a batch back.",
    "suggest": "Give the best folders for each message. A running daemon is asked; otherwise it syncs first.",
    "sort": "Sync, then show where the mail of a folder belongs. Nothing moves without --apply.",
    "organise": "Sync, then propose folders for mail that has none. Nothing moves without --apply.",
    "split": "Sync, then propose subfolders for the mail of a folder. Nothing moves without --apply.",
    "merge": "Move all mail of one folder into another, as one batch. `undo` brings it back.",
    "apply": "Carry out a plan exactly as it was last shown or edited. `undo` brings the mail back.",
    "autofile": "Show what filing by itself would have done last month. The setting `auto_file` switches it on.",
    "rules": "Sync, then list your rules and those that mailaudit proposes; or add or drop one. Uploads nothing.",
    "find": "Sync, then find mail, and show where it went. Nothing moves without --into and --apply.",
    "folders": "Sync, then show each folder's role, and why; or close or open one. Only open topics are suggested.",
    "advice": "Sync, then propose new folders, and name those that cannot be told apart.",
    "evaluate": "Sync, then measure how well mailaudit does on your own mail.",
    "outliers": "Sync, then list what fits least within one folder, with the words that its topics do not explain.",
    "sync": "Fetch what is new, and follow moves and deletions. Moves mail only for rules, auto_file and replies.",
    "inspect": "Show what mailaudit reads in a message.",
    "run": "Run the daemon: follow the mail, audit it each night, and deliver the digest.",
    "service": "Show, start, stop or remove the background service.",
    "digest": "Sync, act on replies, audit, and deliver the digest now, if there is anything new to say.",
    "status": "Show how each account is doing. Exits 1 if anything needs attention.",
    "doctor": "Check the installation, with a remedy for each fault. Changes nothing; fit for a bug report.",
    "addon": "Build the Thunderbird add-on.",
    "pair": "Print a code that lets the add-on, or another client, use the bridge.",
    "erase": "Remove an account's stored mail, answers, history and secret. The mail itself is not touched.",
}

Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Log each step with its time. No mail text or secret is logged.")
]


class Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        return name, _loaded(name) if name else command, rest


@cache
def _loaded(name: str) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=COMMANDS[name])(_flattened(getattr(import_module(f"mailaudit.cli.commands.{name}"), name)))
    return get_command(app)


def _flattened(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter that is a dataclass stands for the options that are its fields. Every command takes --verbose."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation for name, parameter in declared.items() if is_dataclass(parameter.annotation)
    }
    options = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def run(verbose: bool, **arguments: Any) -> None:
        be_verbose(verbose)
        for name, group in groups.items():
            arguments[name] = group(**{option: arguments.pop(option) for option in options[name]})
        command(**arguments)

    parameters = [parameter for name, parameter in declared.items() if name not in groups]
    parameters += (parameter for group in options.values() for parameter in group.values())
    parameters.append(inspect.Parameter("verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose))
    signature = inspect.Signature([parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
