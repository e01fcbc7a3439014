"""A real Thunderbird on a virtual screen, driven through Marionette and real key presses."""

import base64
import json
import os
import ssl
import subprocess
import time
from contextlib import ExitStack, suppress

from marionette_driver.addons import Addons
from marionette_driver.errors import JavascriptException, ScriptTimeoutException
from marionette_driver.marionette import Marionette

from support.server import free_port, is_listening, wait_until

ADDON = "addon@mailaudit.invalid"
WIDGET = "addon_mailaudit_invalid"
# Everything that would reach for the network or open a dialog, and Marionette's pretence of focus.
OFF = """app.update.enabled app.update.auto extensions.update.enabled extensions.systemAddon.update.enabled
    extensions.getAddons.cache.enabled extensions.blocklist.enabled toolkit.telemetry.enabled toolkit.telemetry.unified
    datareporting.healthreport.uploadEnabled datareporting.usage.uploadEnabled
    datareporting.policy.dataSubmissionEnabled mailnews.start_page.enabled mail.inappnotifications.enabled
    network.captive-portal-service.enabled network.connectivity-service.enabled dom.push.connection.enabled
    browser.region.update.enabled browser.search.update browser.safebrowsing.malware.enabled
    browser.safebrowsing.phishing.enabled browser.safebrowsing.downloads.enabled
    browser.safebrowsing.blockedURIs.enabled media.gmp-manager.updateEnabled mail.shell.checkDefaultClient
    mail.biff.show_alert offline.autoDetect network.manage-offline-status mailnews.mark_message_read.auto
    mail.server.server1.login_at_startup mail.server.server1.check_new_mail mail.server.server1.using_subscription
    mail.server.server1.offline_download mail.server.default.autosync_offline_stores
    mailnews.database.global.indexer.enabled focusmanager.testmode"""
EMPTY = """toolkit.telemetry.server mailnews.auto_config_url mailnews.auto_config.addons_url
    mail.inappnotifications.url browser.region.network.url"""

IN_PAGE = """
const [addon, page, code] = args;
const view = [...WebExtensionPolicy.getByID(addon).extension.views].find(view => view.uri?.spec.includes(page));
const browser = page ? view?.xulBrowser : tabmail.currentAboutMessage.document.getElementById("messagepane");
if (!browser) return null;
const name = "answer" + Math.random();
const script = `Promise.resolve().then(() => Cu.evalInSandbox(${JSON.stringify(code)},
    Cu.Sandbox(content, {sandboxPrototype: content, wantXrays: false}))).then(
    value => sendAsyncMessage("${name}", JSON.stringify(value ?? null)), () => sendAsyncMessage("${name}", "null"))`;
return new Promise(resolve => {
    setTimeout(() => resolve(null), 3000);
    browser.messageManager.addMessageListener(name, message => resolve(JSON.parse(message.data)));
    browser.messageManager.loadFrameScript("data:," + encodeURIComponent(script), false);
});
"""


def preferences(user, port, dark):
    server = {"type": "imap", "hostname": "localhost", "port": user.server.tls_port, "userName": user.name}
    return {
        **dict.fromkeys(OFF.split(), False),
        **dict.fromkeys(EMPTY.split(), ""),
        **{f"mail.server.server1.{key}": value for key, value in (server | {"socketType": 3, "authMethod": 3}).items()},
        "services.settings.server": "data:,#remote-settings-dummy/v1",
        "telemetry.fog.test.localhost_port": -1,
        "mailnews.start_page_override.mstone": "ignore",
        "mail.rights.version": 1,
        "network.trr.mode": 5,
        "marionette.port": port,
        # The screen has no graphics card, so each frame is drawn by the processor.
        "gfx.webrender.software": True,
        "layers.acceleration.disabled": True,
        "layout.frame_rate": 20,
        "ui.prefersReducedMotion": 1,
        "ui.caretBlinkTime": 0,
        "dom.ipc.processPrelaunch.enabled": False,
        "ui.systemUsesDarkTheme": int(dark),
        "mail.accountmanager.accounts": "account1",
        "mail.accountmanager.defaultaccount": "account1",
        "mail.account.account1.server": "server1",
        "mail.account.account1.identities": "id1",
        "mail.identity.id1.useremail": "robin@hale-design.example",
        "mail.identity.id1.valid": True,
    }


class Thunderbird(ExitStack):
    BUTTON = f"tabmail.currentAboutMessage.document.getElementById('{WIDGET}-messageDisplayAction-toolbarbutton')"

    def __init__(self, directory, user, addon, dark=False):
        """addon: packed for the port of the test's own daemon, which it asks as soon as it is installed."""
        super().__init__()
        self._directory, self._user, self._addon, self._dark = directory, user, addon, dark

    def __enter__(self):
        try:
            self._launch()
            self._sign_in()
            (self._directory / "addon.xpi").write_bytes(self._addon)
            Addons(self._marionette).install(str(self._directory / "addon.xpi"))
        except BaseException:
            self.close()
            raise
        return self

    def _spawn(self, *command, **options):
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True, **options)
        self.callback(process.wait)
        self.callback(os.killpg, process.pid, 9 if command[0] == "thunderbird" else 15)
        return process

    def _launch(self):
        screen = self._spawn(
            "Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", stdout=subprocess.PIPE, text=True
        )
        display = f":{screen.stdout.readline().strip()}"
        self.env = os.environ | {
            "DISPLAY": display,
            "HOME": str(self._directory),
            "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
        }
        # Without a window manager, popups close when clicked.
        self._spawn("openbox", env=self.env, stdout=subprocess.DEVNULL)
        profile, port = self._directory / "profile", free_port()
        profile.mkdir(parents=True)
        settings = preferences(self._user, port, self._dark).items()
        (profile / "prefs.js").write_text(
            "".join(f'user_pref("{key}", {json.dumps(value)});\n' for key, value in settings)
        )
        flags = ["--marionette", "--remote-allow-system-access", "--no-remote", "--profile", profile]
        self._spawn("thunderbird", *flags, env=self.env, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(port), "Thunderbird has started")
        self._marionette = Marionette("127.0.0.1", port)
        self._marionette.start_session()
        self._marionette.set_context("chrome")
        self.callback(self._marionette.delete_session, send_request=False)

    def _sign_in(self):
        authority = ssl.PEM_cert_to_DER_cert(self._user.server.certificates.ca_file.read_text())
        wait_until(lambda: self.chrome("return !!tabmail?.currentAbout3Pane?.folderPane"), "the window is ready")
        self.chrome(
            """window.maximize();
            Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB).addCertFromBase64(args[0], "C,,");
            server.password = args[1];
            server.performExpand(window.msgWindow);""",
            base64.b64encode(authority).decode(),
            self._user.password,
        )
        wait_until(lambda: self.chrome("return server.rootFolder.descendants.length > 5"), "it has listed the folders")

    def chrome(self, code, *arguments):
        script = f"""const args = [...arguments], finish = args.pop();
            const tabmail = document.getElementById("tabmail");
            const server = window.MailServices.accounts.getAccount("account1").incomingServer;
            (async () => {{ {code} }})().then(value => finish({{value}}), error => finish({{error: String(error)}}));"""
        answer = self._marionette.execute_async_script(script, arguments, sandbox="system")
        assert "error" not in answer, answer["error"]
        return answer.get("value")

    def page(self, name, code):
        """Evaluates in one of the add-on's pages, or with "" in the shown message. None if that fails."""
        with suppress(JavascriptException, ScriptTimeoutException):
            return self.chrome(IN_PAGE, ADDON, name, code)

    def texts(self, name, selector):
        return (
            self.page(name, f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)") or []
        )

    def wait_for(self, name, selector, text=""):
        def found():
            return (texts := self.texts(name, selector)) and any(text in other_text for other_text in texts) and texts

        if name == "popup":
            focused = "return Services.focus.focusedElement?.classList.contains('webextension-popup-browser')"
            wait_until(lambda: self.chrome(focused), "the popup has the keyboard", 30)
        try:
            return wait_until(found, f"{name or 'the message'} shows {selector} {text}", 30)
        except AssertionError as error:
            error.add_note(f"It shows {self.texts(name, selector)}.")
            raise

    def click(self, name, selector, text=""):
        every = f"[...document.querySelectorAll({json.dumps(selector)})]"
        code = f"{every}.find(one => one.textContent.includes({json.dumps(text)})).click(), true"
        is_idle = "!document.querySelector('[data-working=true]')"
        wait_until(lambda: self.page(name, f"{is_idle} && ({code})"), f"{selector} is there", 30)

    def act_on(self, subject, button):
        """On the review page."""
        self.click("review", ".line", subject)
        self.click("review", button)

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.env, check=True)

    def point_at(self, element, button=1, down=0.5, key=None):
        """A real click on the element that this expression gives, that share of its height down."""
        locate = (
            f"const one = {element}, box = one.getBoundingClientRect(), frame = one.ownerDocument.defaultView;"
            "return [frame.mozInnerScreenX + box.x + box.width / 2,"
            f"frame.mozInnerScreenY + box.y + box.height * {down}];"
        )

        def at_rest():
            before = self.chrome(locate)
            time.sleep(0.2)
            return before == self.chrome(locate) and before

        x, y = wait_until(at_rest, "it has stopped moving")
        click = ["keydown", key, "click", button, "keyup", key] if key else ["click", button]
        self.xdotool("mousemove", round(x), round(y), *click)

    def focus_page(self):
        """Thunderbird gives an add-on's tab the keyboard only after a click in it. Its top edge is bare."""
        self.point_at("tabmail.currentTabInfo.browser", down=0.003)

    def pair(self, code):
        self.wait_for("options", "#asked b", " ")
        self.focus_page()
        self.page("options", "document.querySelector('details').open = true")
        self.page("options", f"Object.assign(document.getElementById('code'), {{value: {json.dumps(code)}}}).focus()")
        self.xdotool("key", "Return")
        self.wait_for("options", "#paired", "Connected")

    def show(self, path, *subjects):
        """Selects the messages with these subjects."""
        self.chrome(
            """tabmail.switchToTab(0);
            const folder = server.rootFolder.descendants.find(one => one.URI.endsWith(args[0]));
            tabmail.currentAbout3Pane.displayFolder(folder);""",
            f"/{path}",
        )
        select = """const {gDBView, threadTree} = tabmail.currentAbout3Pane;
            const length = gDBView?.rowCount ?? 0;
            const rows = Array.from({length}, (_, row) => gDBView.getMsgHdrAt(row).mime2DecodedSubject);
            const wanted = args.map(subject => rows.indexOf(subject));
            if (wanted.includes(-1)) return false;
            threadTree.selectedIndices = wanted; threadTree.scrollToIndex(wanted[0] ?? 0, true);
            threadTree.table.body.focus();
            return true;"""
        wait_until(lambda: self.chrome(select, *subjects), "the folder shows the messages")

    def button_label(self):
        return self.chrome(f"return {self.BUTTON}?.getAttribute('label')")

    def press_button(self):
        """With Shift, which opens the popup also when the button names a folder."""
        button = self.BUTTON
        wait_until(lambda: self.chrome(f"return {button}?.getBoundingClientRect().width > 0"), "the button is shown")
        wait_until(
            lambda: self.page("", "document.readyState == 'complete' && document.body.innerText"), "it is loaded"
        )
        self.point_at(button, key="shift")

    def open_review(self):
        self.point_at(f"document.getElementById('{WIDGET}-spacesButton-review')")

    def badge(self):
        return self.chrome(f"return document.getElementById('{WIDGET}-spacesButton-review').textContent")
