"""Findings and suggestions on hard generated mailboxes are no worse than they were.

`pytest -s` prints the scores. When a change raises one for good, raise its floor.
"""

from statistics import mean

import pytest
from sklearn.metrics import average_precision_score

from support.command import Installation
from support.hard_mailbox import generate
from support.mail import write_maildirs

SEEDS = (0, 1, 2)
# For the mean over the seeds, about 0.01 under what is measured. Other BLAS kernels move a score by 0.001.
FLOORS = {
    "misfile AP": 0.915,
    "misfile AP, singles": 0.86,
    "misfile AP, threads": 0.876,
    "stray AP": 0.733,
    "report's precision": 0.948,  # one more false finding costs 0.01
    "report's recall": 0.29,
    "top 1": 0.733,
    "top 3": 0.888,
    # Of later mail, which had no part in setting the bar.
    "sure, share": 0.095,
    "sure, right": 0.98,  # the promise itself
}


def audit_scores(rows, filed):
    faults = {letter.message_id: letter.fault for letter in filed}
    assert sorted(row["message_id"] for row in rows) == sorted(faults)

    def precision(score, *wanted):
        """Other kinds of fault are neither right nor wrong."""
        judged = [row for row in rows if faults[row["message_id"]] in ("", *wanted)]
        truth = [faults[row["message_id"]] in wanted for row in judged]
        return average_precision_score(truth, [row[score] for row in judged])

    right = [bool(faults[row["message_id"]]) for row in rows if row["verdict"] != "ok"]
    return {
        "misfile AP": precision("misfile_score", "single", "thread"),
        "misfile AP, singles": precision("misfile_score", "single"),
        "misfile AP, threads": precision("misfile_score", "thread"),
        "stray AP": precision("stray_score", "stray"),
        "report's precision": sum(right) / max(len(right), 1),
        "report's recall": sum(right) / sum(map(bool, faults.values())),
    }


def suggestion_scores(rows, folders):
    """folders: the right one for each file."""
    offered = {row["file"]: [suggestion["folder"] for suggestion in row["suggestions"]] for row in rows}
    sure = [best["folder"] == folders[row["file"]] for row in rows for best in row["suggestions"] if best["sure"]]
    tops = {f"top {n}": mean(folder in offered[file][:n] for file, folder in folders.items()) for n in (1, 3)}
    return tops | {"sure, share": len(sure) / len(folders), "sure, right": sum(sure) / max(len(sure), 1)}


def measure(seed, directory):
    filed, later = generate(seed)
    write_maildirs(directory / "mail", filed)
    files = write_maildirs(directory / "later", later)
    local = Installation(directory / "state", "--mailbox", directory / "mail")
    folders = {str(files[letter.message_id]): letter.folder for letter in later}
    scores = audit_scores(local.rows("audit", "--all"), filed)
    return scores | suggestion_scores(local.rows("suggest", *folders), folders)


@pytest.mark.slow
def test_no_score_is_below_its_floor(tmp_path):
    measured = [measure(seed, tmp_path / str(seed)) for seed in SEEDS]
    scores = {name: round(mean(float(row[name]) for row in measured), 3) for name in measured[0]}
    print(scores)
    assert {name: scores[name] for name, floor in FLOORS.items() if scores[name] < floor} == {}


@pytest.mark.slow
def test_a_misfiled_thread_is_not_excused_for_being_long(tmp_path):
    found = []
    for seed in SEEDS:
        filed, _ = generate(seed, long_threads=5)
        write_maildirs(tmp_path / f"mail {seed}", filed)
        rows = Installation(tmp_path / f"state {seed}", "--mailbox", tmp_path / f"mail {seed}").rows("audit")
        reported = {row["message_id"] for row in rows}
        found += [letter.message_id in reported for letter in filed if letter.fault == "long thread"]
    assert mean(found) >= 0.18  # one thread fewer than is measured
