"""Rewrites the generated parts of docs/reference from the commands, the rows and the routes.

PYTHONPATH=tests python tests/docs/generate.py
"""

import re
from pathlib import Path

import typer
from pydantic import TypeAdapter
from typer.main import get_command

from mailaudit.admin.doctor.outcome import Check
from mailaudit.admin.health import Health
from mailaudit.admin.pairing import Pairing
from mailaudit.audit.explain import Explanation
from mailaudit.audit.outliers import Outlier
from mailaudit.cli.loading import COMMANDS
from mailaudit.cli.main import app
from mailaudit.digest.deliver import Digested
from mailaudit.evaluation.card import Card
from mailaudit.filing.trial import LastMonth
from mailaudit.find.rows import FoundMessage
from mailaudit.findings.answer import Answer
from mailaudit.findings.finding import Finding, Proposal, Twins
from mailaudit.model.suggestion import Ranking
from mailaudit.organise.folders import ListedFolder
from mailaudit.plans.history import Batch, MessageEvent
from mailaudit.plans.moved import Moved
from mailaudit.plans.plan import Entry, Group
from mailaudit.questions.rows import Question
from mailaudit.rules.rows import Rule
from mailaudit.server.bridge.server import bare_api
from mailaudit.store.tokens import Client
from mailaudit.sync.result import Synced
from mailaudit.views.message import ReadMessage
from mailaudit.views.row import AboutMail

REFERENCE = Path(__file__).parents[2] / "docs/reference"
SHARED_OPTIONS = ("config", "state", "account", "mailbox", "output", "verbose")
ROWS = {
    "`audit`, `demo`": [Finding],
    "`explain`, with the keys of both": [Finding, Explanation],
    "`suggest`, with `file`": [Ranking],
    "`sort`": [Entry],
    "`sort --questions`": [Question],
    "`organise`, `split`, with `account`, `plan`, and the ticked entries as `messages`": [Group],
    "`move`, `merge`, `apply`, `undo`": [Moved],
    "`keep`, and `undo` of answers": [Answer],
    "`history`": [Batch],
    "`history --batch`": [MessageEvent],
    "`find`": [FoundMessage],
    "`find --into`, `rules gather`, with the keys of both, `source` and `target`": [FoundMessage, Entry],
    "`rules`, `folders close`, `folders open`": [Rule],
    "`folders`": [ListedFolder],
    "`advice`, either": [Proposal, Twins],
    "`autofile`": [LastMonth],
    "`evaluate`, with `verdicts`": [Card],
    "`outliers`": [Outlier],
    "`sync`": [Synced],
    "`inspect`, with `file`": [ReadMessage],
    "`digest`": [Digested],
    "`status`": [Health],
    "`doctor`": [Check],
    "`pair`": [Pairing],
    "`pair --list`": [Client],
}


def table(head, rows):
    lines = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(
        [f"| {' | '.join(head)} |", f"{'|---' * len(head)}|", *(f"| {' | '.join(row)} |" for row in lines)]
    )


def command_named(name):
    group = get_command(app)
    command = group.resolve_command(typer.Context(group), [name])[1]
    return command, typer.Context(command, info_name=f"mailaudit {name}")


def _options(context, parameters):
    records = (parameter.get_help_record(context) for parameter in parameters)
    return table(("Option", "Effect"), ((f"`{call}`", effect) for call, effect in records))


def commands():
    audit, context = command_named("audit")
    yield "## Shared options"
    yield _options(context, [parameter for parameter in audit.params if parameter.name in SHARED_OPTIONS])
    for name, summary in COMMANDS.items():
        command, context = command_named(name)
        shared = [f"`{parameter.opts[0]}`" for parameter in command.params if parameter.name in SHARED_OPTIONS]
        yield from (f"## {name}", f"{summary} It takes {', '.join(shared)}.")
        if own := [parameter for parameter in command.params if parameter.name not in SHARED_OPTIONS]:
            yield _options(context, own)


def _link(name, page=""):
    return f"[{name}]({page}#{name.lower()})"


def _type_of(schema, known, link=_link):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return link(name) if "properties" in known[name] else _type_of(known[name], known, link)
    if choices := schema.get("anyOf"):
        return " or ".join(dict.fromkeys(_type_of(choice, known, link) for choice in choices))
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return ", ".join(f"`{value}`" for value in values)
    if "items" in schema:
        return f"list of {_type_of(schema['items'], known, link)}"
    return "time" if schema.get("format") == "date-time" else schema.get("type", "any")


def rows():
    kinds = dict.fromkeys([AboutMail, *(kind for own in ROWS.values() for kind in own)])
    known = TypeAdapter.json_schemas([(kind, "serialization", TypeAdapter(kind)) for kind in kinds])[1]["$defs"]
    names = ((call, ", ".join(_link(kind.__name__) for kind in own)) for call, own in ROWS.items())
    yield table(("Command", "Row"), names)
    of_mail = known["AboutMail"]["properties"]
    for name, schema in known.items():
        if keys := schema.get("properties"):
            yield f"## {name}"
            if name != "AboutMail" and of_mail.keys() <= keys.keys():
                keys = {key: value for key, value in keys.items() if key not in of_mail}
                yield f"It has the keys of {_link('AboutMail')}, and these:"
            cells = ((f"`{key}`", _type_of(value, known), value.get("description", "")) for key, value in keys.items())
            yield table(("Key", "Type", "Meaning"), cells)


def routes():
    description, lines = bare_api().openapi(), []
    for path, methods in description["paths"].items():
        for method, route in methods.items():
            names = [parameter["name"] for parameter in route.get("parameters", ())]
            body = route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            if "$ref" in body:
                names += description["components"]["schemas"][body["$ref"].rpartition("/")[2]]["properties"]
            taken = ", ".join(f"`{name}`" for name in names if name != "account")
            lines.append((f"`{method.upper()} {path.removeprefix('/api/v1/')}`", taken, route["description"]))
    yield table(("Route", "Takes", "What it does"), lines)


def pages():
    """By file, its text as it should be."""
    for name, parts in (("commands.md", commands), ("rows.md", rows), ("http.md", routes)):
        start, end = f"<!-- generated: {parts.__name__} -->", "<!-- end -->"
        before, _, after = re.split(f"({start}).*{end}", (REFERENCE / name).read_text("utf-8"), flags=re.DOTALL)
        yield REFERENCE / name, before + "\n\n".join([start, *parts(), end]) + after


if __name__ == "__main__":
    for file, text in pages():
        file.write_text(text, "utf-8", newline="\n")
