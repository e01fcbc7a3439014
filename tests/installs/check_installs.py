"""Wheels for every desktop, and the main job from each kind of installation. tests/installs/run runs this."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from support.checkout import ROOT, build_wheel, copy_checkout

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = ["pc-windows-msvc", "manylinux_2_28", "apple-darwin"]


@pytest.fixture(autouse=True)
def own_home(monkeypatch):
    """pip and uv keep the developer's settings, but find no mailaudit except the one that they install."""
    monkeypatch.delenv("PYTHONPATH", raising=False)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_wheels_alone_resolve(system, processor, python):
    target = ["--python-platform", f"{processor}-{system}", "--python-version", python, "--python", sys.executable]
    assert "\nnumpy==" in run("uv", "pip", "compile", ROOT / "pyproject.toml", "--only-binary", ":all:", *target).stdout


def from_a_wheel(directory):
    return ["--only-binary", ":all:", build_wheel(directory)]


def from_a_git_url(directory):
    copy_checkout(directory)
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
        run("git", *words.split(), cwd=directory)
    return [f"git+{directory.as_uri()}"]


@pytest.mark.parametrize("source", [from_a_wheel, from_a_git_url])
def test_it_audits_outside_the_checkout(source, tmp_path, mail, files, letters):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", *source(tmp_path / "source"))
    (tmp_path / "source").rename(tmp_path / "gone")
    program = tmp_path / "venv/bin/mailaudit"

    audit = run(program, "audit", "--mailbox", mail, "--state", "state", "--format", "jsonl", cwd=tmp_path)
    found = {json.loads(line)["message_id"].strip("<>") for line in audit.stdout.splitlines()}
    planted = {letter.message_id for letter in letters if letter.fault != "ok"}
    assert len(found & planted) > 0.7 * max(len(planted), len(found))
    run(program, "addon", "--output", "mailaudit.xpi", cwd=tmp_path)
    assert "manifest.json" in zipfile.ZipFile(tmp_path / "mailaudit.xpi").namelist()


@pytest.mark.parametrize("compiler", ["c++", "false"])
def test_the_quickstart_builds_annoy_or_goes_on_without(compiler, tmp_path):
    checkout = copy_checkout(tmp_path / "my mailaudit")
    broken = {"CC": "false", "CXX": "false"} if compiler == "false" else {}
    done = run(checkout / "deploy/quickstart", env=os.environ | broken)
    assert ("misfiled" in done.stdout, "Annoy could not be built" in done.stderr) == (True, bool(broken))
    trial = "from mailaudit.vectors.health import annoy_fault; print(not annoy_fault())"
    assert run(checkout / ".venv/bin/python", "-c", trial).stdout.strip() == str(not broken)
