import logging
import threading
from typing import Annotated

import typer
from rich.rule import Rule

from mailaudit.admin.pairing import page_link
from mailaudit.admin.start import unused_port
from mailaudit.audit.run import audit
from mailaudit.cli.commands.audit import show_audit
from mailaudit.cli.commands.run import settings_file
from mailaudit.cli.options import AuditMethod, ConfigFile, Everything, OutputFormat, Scope, StateDir
from mailaudit.cli.output import Format, print_view, progress_bar
from mailaudit.cli.page import open_page
from mailaudit.cli.shared import catch_up
from mailaudit.demo.page import configured_demo
from mailaudit.demo.tour import HEAP, Demo, demonstration
from mailaudit.filing.sort import plan_sort
from mailaudit.filing.terminal import sort_view
from mailaudit.findings.finding import Method, by_thread
from mailaudit.findings.open import open_findings
from mailaudit.findings.terminal import mishap_view
from mailaudit.sync.run import sync

log = logging.getLogger(__name__)


def demo(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
    web: Annotated[bool, typer.Option("--web", help="Show it on the page instead, until Ctrl+C.")] = False,
) -> None:
    if web:
        _serve()
        return

    is_a_tour = output == Format.TABLE and method == Method.MAIL
    with demonstration(progress_bar) as shown:
        catch_up(shown.work)
        if is_a_tour:
            _announce("mailaudit audit: what is in the wrong folder?")
        show_audit(audit(shown.work, method, everything=everything), output, everything)
        if is_a_tour:
            _go_on(shown)


def _serve() -> None:
    from mailaudit.server.daemon import run as daemon  # noqa: PLC0415 (the web server, which the tour does without)

    with configured_demo(unused_port()) as (file, state):
        log.info("The mailbox is fictional, so move what you like. Ctrl+C ends the demo and leaves nothing behind.")
        # A browser in the terminal keeps its caller waiting.
        opening = threading.Thread(target=lambda: open_page(page_link(state, "home")), daemon=True)
        daemon.run(settings_file(Scope(file, state), is_demo=True), opening.start)


def _go_on(shown: Demo) -> None:
    work = shown.work
    _announce(f"mailaudit sort {HEAP}: where does a heap of unfiled mail belong?")
    shown.add_a_heap()
    sync(work)
    print_view(sort_view(plan_sort(work, HEAP)))

    _announce("The owner's mouse slips, and the next sync notices")
    shown.drag()
    sync(work)
    with work.store() as store:
        for members in by_thread(finding for finding in open_findings(store).findings if finding.mishap):
            print_view(mishap_view(members))


def _announce(title: str) -> None:
    print_view(["", Rule(title, align="left"), ""])
