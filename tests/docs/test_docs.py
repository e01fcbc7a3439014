"""The guide's commands work, the links lead somewhere, and the reference is the product's."""

import json
import re
import shlex
import shutil
import textwrap
import tomllib
from pathlib import Path

import pytest

from docs import generate
from mailaudit.config import Account, Config, parse_config
from mailaudit.demo.page import configured_demo
from support.command import Installation
from support.mail import raw
from support.server import free_port

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDE = sorted((ROOT / "docs/guide").glob("*.md"))
# These need a server, a browser or the service, and have tests of their own.
ONLY_PARSED = ("start", "demo", "setup", "service", "review")


def blocks(page, language):
    return [textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def calls(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["mailaudit"]]


@pytest.fixture(scope="module")
def demo():
    with configured_demo(free_port()) as (config, state):
        settings = config.read_text().replace('deliver = "none"', "")
        config.write_text(settings.replace("writable = true", 'writable = true\nauto_file = "read"'))
        Installation(state, "--config", config).rows("audit")
        copy = shutil.copytree(config.parent, config.parent / "as it was")
        yield config, state, copy


@pytest.fixture
def mine(demo):
    config, state, copy = demo
    for name in ("mail", "state"):
        shutil.rmtree(config.parent / name)
        shutil.copytree(copy / name, config.parent / name)
    return Installation(state, "--config", config)


@pytest.mark.slow
@pytest.mark.parametrize("page", GUIDE, ids=lambda page: page.stem)
def test_the_guides_commands_work_in_their_order_and_lose_no_mail(page, mine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("message.eml").write_bytes(raw("Your statement is ready", sender="service@alderbank.example"))
    mail, said = mine.state.parent / "mail", ""
    before = {file.read_bytes() for file in mail.rglob("*") if file.is_file()}
    stand_ins = {
        "ID": lambda: next(row["id"] for row in mine.rows("audit") if row["suggested"]),
        "PLAN": lambda: re.findall(r"mailaudit apply (\d+)", said)[-1],
        "BATCH": lambda: next(row["batch"] for row in mine.rows("history") if row["undoable"]),
        "NAME": lambda: "demo",
    }
    assert calls(page)
    for name, *words in calls(page):
        if name in ONLY_PARSED:
            generate.command_named(name)[0].make_context(name, words)
            continue
        words = [stand_ins[word]() if word in stand_ins else word for word in words]
        outcome = mine.run(name, *words, stdin="y\n")
        assert outcome.code == 0, (name, words, outcome.out, outcome.err)
        said += outcome.out
    assert before <= {file.read_bytes() for file in mail.rglob("*") if file.is_file()}


@pytest.mark.parametrize("page", GUIDE, ids=lambda page: page.stem)
def test_the_guide_names_the_pages_buttons_and_the_settings_as_they_are(page):
    for block in blocks(page, "toml"):
        parse_config(f'{block}host = "imap.example.org"\nuser = "me"\n', Path("config.toml"))
    messages = json.loads((ROOT / "plugins/thunderbird/_locales/en/messages.json").read_text())
    labels = [re.escape(entry["message"].strip("…▾ ").replace("’", "'")) for entry in messages.values()]
    patterns = [re.sub(r"\\ \\\$\d$", "( .+)?", label) for label in labels]
    patterns = [re.sub(r"\\\$\d", ".+", label) for label in patterns if re.match(r"\w", label)]
    # A whole sentence in bold is a heading. The rest are Thunderbird's, or words that are being explained.
    bold = {" ".join(text.split()).strip("…") for text in re.findall(r"\*\*([^*]+)\*\*", page.read_text())}
    bold = {text for text in bold if text[0].isupper() and text[-1] != "." and "Add-on" not in text}
    assert {text for text in bold if not any(re.fullmatch(pattern, text) for pattern in patterns)} == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_is_linked():
    broken, reached = [], set()
    for page in PAGES:
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', page.read_text()):
            file, _, anchor = link.partition("#")
            reached.add(target := (page.parent / file).resolve() if file else page)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []
    assert {file for file in (ROOT / "docs").rglob("*") if file.is_file()} <= reached


def test_the_generated_reference_is_up_to_date():
    stale = [file.name for file, text in generate.pages() if text != file.read_text("utf-8")]
    assert stale == [], "Run: PYTHONPATH=tests python tests/docs/generate.py"


def test_every_setting_is_described():
    sections = {name: field.annotation for name, field in Config.model_fields.items() if name != "accounts"}
    keys = {*Account.model_fields, *(f"{name}.{key}" for name, kind in sections.items() for key in kind.model_fields)}
    assert keys - set(re.findall(r"`([\w.]+)`", (ROOT / "docs/reference/settings.md").read_text())) == set()


def test_the_command_the_add_on_and_the_changelog_have_one_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((ROOT / "plugins/thunderbird/manifest.json").read_text())["version"] == version
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version
