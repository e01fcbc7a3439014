"""Whatever a release made public is still there. Each release adds to the tables."""

import inspect
import re
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest

from mailaudit.detect import HNMF, KJNN, RNMF
from mailaudit.embed import JoSE, PhraseMiner
from released import frozen
from released.tour import tour, with_twins
from support.command import mailaudit
from support.openapi import breaks, missing_fields, operations
from support.running import bridged

EVERYWHERE = "--config FILE --state DIR"
ACCOUNT = "--account NAME --mailbox PATH"
FORMAT = "--format table|jsonl"
METHOD = "--method mail|paper"
EMBEDDER = "--embedder lsa|jose|multilingual"
EDITS = "--show N --rename N=NAME --merge N,M --drop N --only N --untick ID --tick ID --again --apply"
COMMANDS = {
    "addon": "--output FILE",
    "advice": f"{ACCOUNT} {FORMAT}",
    "audit": f"{ACCOUNT} {FORMAT} {METHOD} {EMBEDDER} --all",
    "autofile": f"{ACCOUNT} {FORMAT} --resume",
    "demo": f"{FORMAT} {METHOD} --all",
    "digest": f"{ACCOUNT} {FORMAT} --preview FILE",
    "doctor": f"{ACCOUNT} {FORMAT}",
    "erase": f"{ACCOUNT} --yes",
    "evaluate": f"{ACCOUNT} {FORMAT} {EMBEDDER} --html FILE",
    "explain": f"{ACCOUNT} {FORMAT}",
    "folders": f"{ACCOUNT} {FORMAT}",
    "history": f"{ACCOUNT} {FORMAT} --limit N --all",
    "inspect": FORMAT,
    "keep": f"{ACCOUNT} {FORMAT} --sender --pair --folders A B --forget --list --only",
    "merge": f"{ACCOUNT} {FORMAT} --dry-run",
    "move": f"{ACCOUNT} {FORMAT} --to FOLDER --from FOLDER --create --proposal NAME --only --dry-run",
    "organise": f"{ACCOUNT} {FORMAT} {EDITS}",
    "outliers": f"{ACCOUNT} {FORMAT} --limit N --all",
    "pair": f"{FORMAT} --name NAME --list --revoke N",
    "review": f"{ACCOUNT} --web",
    "rules": f"{ACCOUNT} {FORMAT} --sieve --limit N --prefix TEXT --separator TEXT",
    "run": ACCOUNT,
    "setup": "--address ADDRESS --account NAME --host HOST --port N --user NAME --ca-file FILE --password-command TEXT "
    "--secret-stdin --oauth google|microsoft --client-id ID --device --service --no-service --prompts --no-prompts "
    "--auto-file off|read|new --security tls|starttls --lookup --no-lookup --thunderbird DIR --tenant ID",
    "sort": f"{ACCOUNT} {FORMAT} --apply --bar N --all",
    "split": f"{ACCOUNT} {FORMAT} {EDITS}",
    "status": f"{ACCOUNT} {FORMAT}",
    "suggest": f"{ACCOUNT} {FORMAT} {EMBEDDER} --sure --sync --no-sync",
    "sync": f"{ACCOUNT} {FORMAT}",
    "undo": f"{ACCOUNT} {FORMAT} --batch N --list --dry-run",
}

CONFIGURATION = """
[accounts.work]
host = "localhost"
port = 1143
user = "ann"
security = "{security}"
ca_file = "ca.pem"
password_command = "true"
oauth = "{oauth}"
client_id = "app"
oauth_endpoint = "https://localhost/oauth"
timeout = 2.5
auto_file = "read"
auto_file_limit = 50
exclude = ["Private", "Lists/*-old"]
roles = {{ A = "topic", B = "inbox", C = "workflow", D = "time", E = "system" }}

[accounts.old]
Mailbox = "mail"
writable = true
exclude = "Private"

[schedule]
at = "06:30"
sync_minutes = 7.5

[digest]
deliver = "{deliver}"
account = "work"
to = "ann@example.org"
sender = "audit@example.org"
smtp_host = "localhost"
smtp_port = 465
smtp_security = "{security}"
smtp_user = "ann"
smtp_password_command = "true"
ca_file = "ca.pem"

[bridge]
port = 8715
enabled = false

[embedding]
embedder = "{embedder}"
model = "models/mine"
"""

# Each stand-in has the released signature.
SIGNATURES = {
    (KJNN, "__init__"): lambda self, *, k=30, j=30, p=0.9, entropy_gate=True, use_neighbours=True, weighted=True: ...,
    (KJNN, "fit"): lambda self, X, y, *, phrase_vectors=None, phrase_counts=None, integrity=None, neighbours=None: ...,
    (KJNN, "explain"): lambda self, document, n_phrases=10: ...,
    (HNMF, "__init__"): lambda self, n_components=4, *, alpha=0.5, beta=0.0, max_iter=40, tol=1e-5, random_state=None: (
        ...
    ),
    (HNMF, "fit"): lambda self, X, y=None: ...,
    (RNMF, "__init__"): lambda self, n_components=4, *, alpha=0.5, max_iter=40, tol=1e-5, random_state=None: ...,
    (RNMF, "fit"): lambda self, X, y=None: ...,
    (PhraseMiner, "__init__"): lambda self, *, min_count=4, max_words=4, min_integrity=0.35, keep_words=False: ...,
    (PhraseMiner, "fit"): lambda self, X, y=None: ...,
    (PhraseMiner, "transform"): lambda self, X: ...,
    (PhraseMiner, "fit_transform"): lambda self, X, y=None: ...,
    (JoSE, "__init__"): lambda self, n_components=100, *, n_passes=10, random_state=None: ...,
    (JoSE, "fit"): lambda self, X, y=None: ...,
    (JoSE, "transform"): lambda self, X: ...,
    (JoSE, "fit_transform"): lambda self, X, y=None: ...,
}
FITTED = {
    KJNN: "classes_ neighbours_ relevance_ representativeness_ class_scores_ predicted_ outlier_scores_ "
    "misfile_scores_ threshold_ type_o_ type_m_",
    HNMF: "coefficients_ components_ outlier_scores_ objective_ n_iter_",
    RNMF: "coefficients_ components_ outlier_scores_ objective_ n_iter_",
    PhraseMiner: "integrity_",
    JoSE: "embedding_ phrases_ phrase_vectors_ phrase_counts_",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_each_option_with_as_many_arguments(command):
    # With --help, options are parsed and nothing is done.
    for option, *arguments in map(str.split, re.split(r" (?=--)", f"{EVERYWHERE} {COMMANDS[command]}")):
        choices = [choice for argument in arguments if "|" in argument for choice in argument.split("|")]
        values = [argument.partition("|")[0] for argument in arguments]
        outcome = mailaudit(command, "--help", option, *values)
        assert outcome.code == 0, outcome.err
        assert [choice for choice in choices if not re.search(rf"\|{choice}\b|\b{choice}\|", outcome.out)] == []
        if values:
            assert mailaudit(command, "--help", option, *values[:-1]).code == 2, option
    assert mailaudit(command, "--help", "--no-such-option").code == 2


def test_the_version_can_be_asked_for():
    assert re.match(r"mailaudit \d", mailaudit("--version").out)


def test_rows_have_their_keys(remote, user, letters, tmp_path):
    shapes = tour(remote, user, letters, tmp_path)
    for directory in frozen.FORMATS:
        released = frozen.read(directory, "rows")
        assert {call: gone for call in released if (gone := set(released[call]) - set(shapes[call]))} == {}


@pytest.mark.parametrize(
    ("security", "oauth", "deliver", "embedder"),
    [
        ("tls", "google", "imap", "lsa"),
        ("starttls", "microsoft", "smtp", "jose"),
        ("tls", "google", "none", "multilingual"),
    ],
)
def test_every_key_of_the_configuration_is_known(configure, mail, security, oauth, deliver, embedder):
    text = CONFIGURATION.format(security=security, oauth=oauth, deliver=deliver, embedder=embedder)
    outcome = configure(text).run("status", "--format", "jsonl")
    assert (outcome.code, outcome.err, len(outcome.out.splitlines())) == (1, "", 2)
    # A key that was dropped would not pass unnoticed.
    assert configure(f"{text}unknown = 1\n").run("status").code == 2


def ask_every_route(client, letter):
    answers = {}

    def ask(method, route, **request):
        answers[method, route] = client.request(method, route, **request)
        return answers[method, route].json()

    def post(route, **body):
        return ask("post", route, json=body)

    found, other, *_ = (row for row in ask("get", "findings")["findings"] if row["suggested"])
    ask("get", "folders", params={"roles": True})
    ask("get", "message", params={"id": found["id"]})
    ask("post", "identify", content=letter)
    ask("post", "suggest", params={"count": 2}, content=letter)
    post("suggest/several", messages=[b64encode(letter).decode()])
    post("suggest/mirrored", folder=found["folder"], ids=[found["id"]])
    for route in ("moves", "undo"):
        post(route, account="work", ids=[found["id"]])
    [moved] = post("moves", groups=[{"ids": [other["id"]], "to": other["suggested"]}])
    post("undo", batch=moved["batch"])
    post("moves/announce", moves=[{"message_id": other["message_id"], "to": other["suggested"]}])
    for route in ("answers/cover", "answers"):
        rules = post(route, account="work", ids=[found["id"]], keep="sender")
    for route in ("status", "answers", "history", "moves/progress"):
        ask("get", route)
    post("answers/drop", rules=rules)
    plan = post("sort")["plan"]
    ask("get", "sort", params={"plan": plan})
    post("sort/apply", plan=plan, bar=0.5)
    post("merge", folder="Travel", into="School")
    post("organise")
    plan = post("split", folder="School")["plan"]
    ask("get", "organise")
    ask("get", "organise/messages", params={"plan": plan, "proposal": 1})
    post("organise/edit", plan=plan, rename={1: "Outings"})
    post("organise/apply", plan=plan)
    for route in ("sync", "audit", "session"):
        ask("post", route)
    return answers


def without_the_replaced(description):
    """The changelog has the upgrade step for each of these."""
    changelog = (Path(__file__).parents[1] / "CHANGELOG.md").read_text()
    for route in ("inbox", "moves/several", "history/undo"):
        assert f" {route}`" in changelog
        description["paths"].pop(f"/api/v1/{route}", None)
    # Roles now come unasked.
    folders = description["paths"]["/api/v1/folders"]["get"]
    folders["parameters"] = [parameter for parameter in folders["parameters"] if parameter["name"] != "roles"]
    return description


def test_the_bridge_describes_and_answers_every_route(configure, user, letters, tmp_path):
    user.add_letters(with_twins(letters))
    with bridged(configure, user.section(tmp_path)) as (_, client):
        described, answers = client.get("openapi.json").json(), ask_every_route(client, letters[0].raw)
    # A batch of answers, which gives other rows, used to be refused there.
    undone = described["paths"]["/api/v1/undo"]["post"]["responses"]["200"]["content"]["application/json"]
    undone["schema"] = undone["schema"]["anyOf"][0]
    # A paired token is not for trading.
    unusual = {"sync": 202, "audit": 202, "session": 400}
    for directory in frozen.FORMATS:
        released = without_the_replaced(frozen.read(directory, "openapi"))
        assert list(breaks(released, described)) == []
        for (method, path), operation in operations(released).items():
            answer = answers[method, name := path.removeprefix("/api/v1/")]
            assert answer.status_code == unusual.get(name, 200), answer.text
            if schema := operation["responses"][str(answer.status_code)]["content"]["application/json"]["schema"]:
                assert answer.json() or name == "moves/progress"
                assert list(missing_fields(schema, answer.json(), name)) == []


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        (lambda paths, schemas: paths.pop("/api/v1/inbox"), True),
        (lambda paths, schemas: paths["/api/v1/sync"]["post"]["responses"].pop("202"), True),
        (lambda paths, schemas: paths["/api/v1/folders"]["get"]["parameters"].pop(), True),
        (lambda paths, schemas: schemas["Example"]["properties"].pop("similarity"), True),
        (lambda paths, schemas: schemas["FolderWithRole"]["properties"].pop("why"), True),
        (lambda paths, schemas: schemas["Finding"]["properties"]["confidence"].update(type="string"), True),
        (lambda paths, schemas: schemas["Move"]["required"].append("to"), True),
        (lambda paths, schemas: schemas["Move"]["properties"]["create"].update(default=True), True),
        (lambda paths, schemas: schemas["Move"]["properties"]["ids"].update(maxItems=10), True),
        (lambda paths, schemas: schemas["Keep"]["enum"].pop(), True),
        (lambda paths, schemas: schemas["Keep"]["enum"].append("domain"), False),
        (lambda paths, schemas: schemas["Move"]["properties"].update(note={"type": "string"}), False),
        (lambda paths, schemas: schemas["Finding"]["required"].append("age"), False),
    ],
)
def test_only_additions_to_the_description_pass(change, is_break):
    released, changed = (frozen.read(frozen.HERE / "format-3", "openapi") for _ in range(2))
    change(changed["paths"], changed["components"]["schemas"])
    assert bool(list(breaks(released, changed))) == is_break


@pytest.mark.parametrize(("estimator", "method"), SIGNATURES)
def test_a_method_takes_what_it_took(estimator, method):
    then = inspect.signature(SIGNATURES[estimator, method]).parameters
    now = inspect.signature(getattr(estimator, method)).parameters
    for position, (name, old) in enumerate(then.items()):
        assert now[name].kind in (old.kind, old.POSITIONAL_OR_KEYWORD)
        assert old.kind == old.KEYWORD_ONLY or list(now).index(name) == position
        assert old.default in (old.empty, now[name].default)
    # Raises if there is a new parameter without a default.
    inspect.signature(getattr(estimator, method)).bind(**dict.fromkeys(then))


def test_fitted_estimators_have_their_attributes(letters):
    texts, folders = [letter.raw.decode() for letter in letters[:100]], [letter.folder for letter in letters[:100]]
    miner = PhraseMiner(keep_words=True).fit(texts)
    jose = JoSE(8, n_passes=1, random_state=0).fit(miner.transform(texts))
    kjnn = KJNN().fit(jose.embedding_, folders, phrase_vectors=jose.phrase_vectors_, phrase_counts=jose.phrase_counts_)
    for fitted in (miner, jose, kjnn, *(kind(random_state=0).fit(np.abs(jose.embedding_)) for kind in (HNMF, RNMF))):
        assert [name for name in FITTED[type(fitted)].split() if not hasattr(fitted, name)] == []
        assert type(fitted)(**fitted.get_params()).get_params() == fitted.get_params()
