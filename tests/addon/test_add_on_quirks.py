"""The add-on's modules in Node, against an imitation of Thunderbirds and servers that are not at hand."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

COMMON = Path(__file__).parents[2] / "plugins/thunderbird/common"


@pytest.fixture
def run(tmp_path):
    shutil.copytree(COMMON, tmp_path / "common")
    (tmp_path / "package.json").write_text('{"type": "module"}')

    def run(script):
        start = "globalThis.messenger = {}; const done = (it) => { console.log(JSON.stringify(it)); process.exit() };"
        call = ["node", "--input-type=module", "--eval", start + script]
        return json.loads(subprocess.run(call, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)

    return run


def test_a_move_has_options_only_from_thunderbird_137(run):
    assert run("""
        const { moveAll } = await import("./common/messages.js");
        const calls = [];
        messenger.messages = { move: async (...given) => calls.push(given) };
        for (const version of ["128.14.0esr", "136.0", "137.0"]) {
          messenger.runtime = { getBrowserInfo: async () => ({ version }) };
          await moveAll([{ ids: [1], folderId: "a" }]);
        }
        done(calls);
    """) == [[[1], "a"], [[1], "a"], [[1], "a", {"isUserAction": True}]]


def test_the_inbox_is_found_however_the_server_spells_it(run):
    assert run("""
        const { matched } = await import("./common/folders.js");
        const known = ["Inbox", "Inbox/Tax", "Inboxes"].map((folder) => ({ folder, encoded: folder }));
        const seen = (inbox) => [inbox, `${inbox}/Tax`, "/Inboxes"].map((path) => ({ id: path, path }));
        done(["/INBOX", "/Inbox"].map((inbox) => matched(seen(inbox), known).map((one) => one.known)));
    """) == [["Inbox", "Inbox/Tax", "Inboxes"]] * 2  # fmt: skip


def test_a_new_folder_at_proton_goes_under_folders(run):
    assert run("""
        const { createFolder } = await import("./common/folders.js");
        const folder = (path) => ({ id: path, path });
        messenger.folders = {
          query: async ({ isRoot }) => (isRoot ? [""] : ["/Folders", "/Labels"]).map(folder),
          getSubFolders: async () => [],
          create: async (parent, name) => folder(`${parent}/${name}`),
        };
        done([await createFolder("a", "Tax"), await createFolder("a", "Folders/Tax")]);
    """) == ["/Folders/Tax"] * 2  # fmt: skip
