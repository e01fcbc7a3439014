"""The real daemon, against Dovecot."""

from datetime import date, datetime, time, timedelta

from hypothesis import given
from hypothesis import strategies as st

from mailaudit.admin.records import DaemonTimes
from mailaudit.digest.schedule import next_run, night_of
from mailaudit.store.account import open_account
from support.dovecot import Dovecot
from support.mail import raw
from support.server import free_port, wait_until


def bridge():
    return f"[bridge]\nport = {free_port()}\n"


def test_idle_syncs_new_mail_and_the_scheduled_audit_sends_a_digest(configure, user, letters, tmp_path):
    slip = next(letter for letter in letters if letter.fault == "misfiled")
    user.add_letters([letter for letter in letters if letter.fault == "ok"])
    at = datetime.now() + timedelta(seconds=12)
    remote = configure(user.section(tmp_path) + f'[schedule]\nat = "{at:%H:%M:%S}"\n' + bridge())
    remote.sync()
    with open_account(remote.state, "work") as store:
        store.records.put(DaemonTimes(last_night=at.date() - timedelta(days=1)))
    synced_at = remote.query("SELECT json FROM records WHERE name = 'last sync'")
    # This daemon and its workers start as a user's do.
    remote.forks_daemons = False
    with remote.daemon():
        wait_until(
            lambda: remote.query("SELECT json FROM records WHERE name = 'last sync'") != synced_at, "it has started"
        )
        user.add_letters([slip])
        user.add("INBOX", raw("just arrived"))
        wait_until(lambda: "just arrived" in remote.mirror()["INBOX"], "IDLE has brought the new mail")
        [digest] = wait_until(user.digests, "the digest is there")
        assert datetime.now() >= at
        assert f"Is in {slip.folder}, belongs in {slip.home}" in digest.get_body("plain").get_content()
        wait_until(
            lambda: datetime.fromisoformat(remote.status()["next_audit"]).timestamp() > at.timestamp() + 3600,
            "the night is over",
        )
        assert remote.run("status").code == 0
        assert len(remote.rows("audit")) == 1
        assert "daemon is running" in remote.run_apart("run").err
    assert "daemon is not running" in remote.run("status").out


def test_it_outlives_a_restart_of_the_server_and_spares_other_accounts(configure, user, tmp_path):
    with Dovecot() as fragile:
        victim = fragile.new_user()
        remote = configure(victim.section(tmp_path, "fragile") + user.section(tmp_path, "sound") + bridge())
        with remote.daemon():
            wait_until(lambda: remote.status()["last_audit"], "it has settled")
            fragile.stop()
            assert "localhost" in wait_until(lambda: remote.status()["problems"], "status tells")[0]
            assert remote.run("status").code == 1
            user.add("INBOX", raw("meanwhile"))
            wait_until(lambda: remote.mirror(1)["INBOX"], "the other account goes on")
            fragile.start()
            victim.add("INBOX", raw("afterwards"))
            wait_until(lambda: remote.mirror()["INBOX"] and remote.status()["ok"], "it has recovered")


def test_it_outlives_a_connection_that_goes_silent(configure, user, proxy, tmp_path):
    remote = configure(user.section(tmp_path, port=proxy.port, timeout=1.5) + bridge())
    with remote.daemon():
        wait_until(lambda: proxy.sent(rb"IDLE") and remote.status()["last_audit"], "it idles")
        proxy.rewrite = lambda command, response: b""
        user.add("INBOX", raw("unheard"))
        wait_until(lambda: not remote.status()["ok"], "status tells")
        proxy.reset()
        wait_until(lambda: remote.mirror()["INBOX"] and remote.status()["ok"], "it has recovered")


def test_an_account_that_cannot_sign_in_is_reported_in_another(configure, user, tmp_path):
    remote = configure(
        user.section(tmp_path, "locked", password_command="echo no") + user.section(tmp_path, "sound") + bridge()
    )
    with remote.daemon():
        [digest] = wait_until(user.digests, "the notice is there")
    assert "refused the password" in digest.get_body("plain").get_content()


def runs(clock_readings, at=time(2, 30), last_night=date(2026, 10, 23)):
    for now in clock_readings:
        if next_run(now, at, last_night) <= now:
            last_night = night_of(now, at)
            yield now


def test_runs_missed_in_a_suspend_happen_once_on_waking():
    waking = datetime(2026, 10, 30, 9)
    assert list(runs([datetime(2026, 10, 23, 22), waking, waking + timedelta(seconds=5)])) == [waking]


def test_a_clock_that_was_years_ahead_does_not_stop_the_runs():
    assert len(list(runs([datetime(2031, 1, 1, 3), datetime(2026, 10, 25, 3), datetime(2026, 10, 26, 3)]))) == 3


@given(st.lists(st.integers(-12 * 60, 20 * 60), max_size=40))
def test_however_the_clock_jumps_no_night_runs_twice(jumps):
    readings = [
        datetime(2026, 10, 24, 12) + timedelta(minutes=max(sum(jumps[:n]) for n in range(at + 1)) + min(0, jumps[at]))
        for at in range(len(jumps))
    ]
    nights = [night_of(now, time(2, 30)) for now in runs(readings)]
    assert nights == sorted(set(nights))
    assert (
        nights[-1:]
        == sorted(night_of(now, time(2, 30)) for now in readings if night_of(now, time(2, 30)) > date(2026, 10, 23))[
            -1:
        ]
    )
