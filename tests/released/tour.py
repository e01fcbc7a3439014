"""Runs every command that has rows, and notes their keys."""

from dataclasses import replace

JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def shape(value, path="row"):
    """Such as "row.examples[].id: string". A null shows only that its key is there."""
    found = {path} if value is None else {path, f"{path}: {JSON_TYPES[type(value)]}"}
    if isinstance(value, dict):
        found.update(*(shape(inner, f"{path}.{key}") for key, inner in value.items()))
    elif isinstance(value, list):
        found.update(*(shape(inner, f"{path}[]") for inner in value))
    return found


def with_twins(letters):
    """Half of one folder goes to a new one, so that both kinds of advice are given."""
    bank = [letter for letter in letters if letter.folder == "Money/Bank" and letter.fault == "ok"][::2]
    return [replace(letter, folder="Banking") if letter in bank else letter for letter in letters]


def tour(installation, user, letters, directory):
    """{call: the shape of its rows}, for an installation on the user's empty account."""
    user.add_letters(with_twins(letters))
    files = [directory / "first.eml", directory / "second.eml"]
    for file, letter in zip(files, [letter for letter in letters if letter.folder == "INBOX"], strict=False):
        file.write_bytes(b"References: <earlier@example.org>\nList-Id: <news.example.org>\n" + letter.raw)
    shapes, stand_ins = {}, {"FILES": files}

    def call(line):
        rows = installation.rows(*(part for word in line.split() for part in stand_ins.get(word, [word])))
        shapes[line] = sorted(set().union(*map(shape, rows)))
        return rows

    call("sync")
    first, second, *_ = (row["id"] for row in call("audit") if row["verdict"] == "misfiled")
    stand_ins |= {"ID": [first], "IDS": [first, second], "PROPOSAL": [call("advice")[0]["name"]]}
    for line in (
        "audit --all",
        "audit --method paper",
        "explain ID",
        "suggest FILES",
        "inspect FILES",
        "folders",
        "evaluate",
        "outliers Travel --limit 3",
        "digest",
        "status",
        "pair --name Tour",
        "pair --list",
        "move --proposal PROPOSAL --dry-run",
        "move IDS",
        "undo --list",
        "undo IDS --dry-run",
        "undo",
        "keep ID --pair",
        "keep IDS",
        "keep ID --sender",
        "keep --folders Home Travel",
        "keep --list",
        "keep IDS --forget",
        "demo",
    ):
        call(line)
    return shapes
