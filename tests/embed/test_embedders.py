import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone

from mailaudit.embed import JoSE, PhraseMiner
from mailaudit.embed.jose_kernel import MARGIN, descend
from mailaudit.embed.nearest import unit_rows
from mailaudit.mail.reader import read_message
from support.mail import deliver, raw

SIGNATURE = (
    "Quentin Zabriskie\nZenith Procurement Partners\nThis message is confidential and for the named recipient only."
)


def orders(count=20):
    goods = ["steel", "paper", "timber", "cement", "copper"]
    return [
        f"{goods[n % 5]} w{n}. The purchase order w{n + 50} covers {goods[n % 3]}.\n{SIGNATURE}" for n in range(count)
    ]


def test_phrases_are_mined_and_signatures_are_not(letters):
    miner = clone(PhraseMiner()).fit(orders() + [read_message(letter.raw).text for letter in letters])
    assert miner.integrity_["purchase order"] > 0.5
    assert not any(word in phrase for phrase in miner.integrity_ for word in ("zenith", "confidential", "zabriskie"))
    assert miner.transform([f"A Purchase Order, or an order to purchase?\n{SIGNATURE}"]) == [
        ["purchase order", "order", "purchase"]
    ]


def test_a_reason_gives_the_phrase_and_nothing_from_the_signature(local, mail, files, tmp_path):
    *filed, asked = (raw(f"s{number}", text, "q@zenith.example") for number, text in enumerate(orders()))
    for message in filed:
        deliver(mail / "Suppliers", message)
    (tmp_path / "asked.eml").write_bytes(asked)
    phrases = local.rows("suggest", tmp_path / "asked.eml")[0]["suggestions"][0]["phrases"]
    assert "purchase order" in phrases
    assert not {"purchase", "order"} & set(phrases)
    assert not set(" ".join(phrases).split()) & set(SIGNATURE.lower().split())


@pytest.mark.parametrize("seed", range(6))
def test_joses_step_is_the_gradient_by_finite_differences(seed):
    points = unit_rows(np.random.default_rng(seed).normal(size=(3, 7)))

    def loss(flat):
        anchor, near, far = unit_rows(flat.reshape(3, 7))
        return max(0, MARGIN - anchor @ near + anchor @ far)

    moved, rate = points.copy(), 1e-6
    descend(*moved, rate, np.zeros(7), False)
    np.testing.assert_allclose((points - moved).ravel() / rate, approx_fprime(points.ravel(), loss), atol=1e-4)
    assert (loss(points.ravel()) > 0) == (not np.array_equal(points, moved))


def test_jose_folds_a_document_in_where_it_was(letters):
    texts = [read_message(letter.raw).text for letter in letters]
    documents = PhraseMiner().fit_transform(texts)
    jose = clone(JoSE(30, random_state=0)).fit(documents)
    again = jose.transform([*documents[:20], ["unheard-of"]])
    assert ((again[:20] * jose.embedding_[:20]).sum(axis=1).min() > 0.8, again[20].any()) == (True, False)
    np.testing.assert_allclose(np.linalg.norm(jose.phrase_vectors_, axis=1), 1, atol=1e-4)


@pytest.mark.parametrize("embedder", ["jose", "multilingual"])
def test_a_change_of_embedder_fetches_nothing_and_loses_no_answer(local, mail, files, letters, embedder):
    if embedder == "multilingual":
        pytest.importorskip("sentence_transformers", reason="the multilingual extra is not installed")
    kept, *others = (row["id"] for row in local.rows("audit") if row["verdict"] == "misfiled")
    local.run("keep", kept)
    after = local.run("audit", "--embedder", embedder, "--format", "jsonl")
    assert ("nothing new" in after.err, "new fit" in after.err) == (True, True)
    assert {row["id"] for row in after.rows} & {kept, *others} == set(others)
    deliver(mail / "Travel", raw("Tickets", "Your booking reference and itinerary."))
    assert "Embedded 1 new" in local.run("audit", "--embedder", embedder).err


def test_the_example_in_the_docs_runs(letters, tmp_path, monkeypatch, capsys):
    for number, letter in enumerate(letters):
        if letter.folder not in ("INBOX", "Sent"):
            (folder := tmp_path / "texts" / letter.folder.replace("/", " ")).mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text(read_message(letter.raw).text)
    page = (Path(__file__).parents[2] / "docs/reference/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    slips = {str(number): letter.home.replace("/", " ") for number, letter in enumerate(letters) if letter.home}
    shown = set(re.findall(r"(\d+)\.txt belongs in ([\w ]+):", capsys.readouterr().out))
    # JoSE's threads race, and the fifth place is a close thing.
    assert len(shown & set(slips.items())) >= len(slips) - 1 == 4
