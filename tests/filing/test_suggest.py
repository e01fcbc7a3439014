from dataclasses import replace

import pytest

from mailaudit.demo.mailbox import generate
from support.mail import deliver, raw, snapshot, write_maildirs

LATER = 1_766_000_000


@pytest.fixture
def ask(local, tmp_path):
    def suggestions(*messages):
        paths = [tmp_path / f"asked-{number}.eml" for number in range(len(messages))]
        for path, message in zip(paths, messages, strict=True):
            path.write_bytes(message)
        rows = local.rows("suggest", *paths)
        assert [row["file"] for row in rows] == list(map(str, paths))
        return [row["suggestions"] for row in rows]

    return suggestions


def test_new_mail_gets_up_to_three_folders_with_the_right_one_first(ask, files):
    new = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent")][
        -40:
    ]
    answers = ask(*(letter.raw for letter in new))
    assert [answer[0]["folder"] for answer in answers] == [letter.folder for letter in new]
    for answer in answers:
        confidences = [suggestion["confidence"] for suggestion in answer]
        assert len(answer) <= 3 and confidences == sorted(confidences, reverse=True)
        assert sum(confidences) <= 1
    assert sum(answer[0]["confidence"] for answer in answers) > 0.8 * len(answers)


def test_it_is_unsure_about_mail_like_no_other(ask, files):
    unlike, empty = ask(raw("Quantum chromodynamics", "Gluons confine quarks.", sent=LATER), b"\xff\0")
    assert (sum(suggestion["confidence"] for suggestion in unlike) < 0.5, empty) == (True, [])


def test_it_learns_a_sender_newer_than_the_fit_and_then_a_move(ask, local, mail, files):
    def from_newcomer(number):
        return raw(f"x{number}", f"y{number}", "new@comer.example", LATER + 3600 * number)

    ask(from_newcomer(0))
    filed = [deliver(mail / "Choir", from_newcomer(number)) for number in (1, 2)]
    assert ask(from_newcomer(3))[0][0]["folder"] == "Choir"
    for path in filed:
        path.rename(mail / "Home/cur" / path.name)
    assert ask(from_newcomer(3))[0][0]["folder"] == "Home"


def test_a_filed_message_does_not_suggest_its_own_folder(ask, files, letters):
    slip = next(letter for letter in letters if letter.fault == "misfiled")
    assert ask(slip.raw)[0][0]["folder"] == slip.home


def test_a_finished_project_fades(ask, mail, letters):
    bank = [letter for letter in letters if letter.folder == "Money/Bank" and letter.fault == "ok"]
    write_maildirs(
        mail, [replace(letter, folder="Former bank") if letter in bank[:40] else letter for letter in letters]
    )
    new = [letter for letter in generate(seed=1) if letter.folder == "Money/Bank" and letter.fault == "ok"][-1]
    assert ask(new.raw)[0][0]["folder"] == "Money/Bank"


def test_with_next_to_no_mail_it_does_not_pretend(ask, mail):
    deliver(mail / "INBOX", raw())
    assert ask(raw()) == [[]]
    deliver(mail / "Tax", raw())
    [[only]] = ask(raw())
    assert (only["folder"], only["confidence"] < 0.5) == ("Tax", True)


def test_the_report_card_touches_no_mail_and_its_page_stands_alone(local, mail, files, letters, tmp_path):
    deliver(mail / "<img src=x>", raw("</title><script>alert(1)</script>"))
    before = snapshot(mail)
    [card] = local.rows("evaluate", "--html", tmp_path / "card.html")
    assert snapshot(mail) == before
    assert min(card["top1"], card["sender_rule_top1"], card["misfiled_found"], card["right_home"]) > 0.85
    assert {mark["folder"] for mark in card["folders"]} > {"Choir", "Home"}
    page = (tmp_path / "card.html").read_text()
    assert page.count('class="finding"') == card["findings"]
    assert "&lt;script&gt;" in page
    assert not any(active in page for active in ("<script", "<img", "http:", "https:"))
    assert "first suggestion" in local.run("evaluate").out
    [trial] = local.rows("autofile")
    assert card["trial"] == {key: trial[key] for key in ("messages", "filed", "wrong")}
    assert page.index(card["verdicts"][0]["verdict"]) < page.index("On your real filing") < page.index("On planted")
