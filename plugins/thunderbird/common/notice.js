import { BridgeError } from "./bridge.js";
import { button } from "./dom.js";
import { explain, t } from "./text.js";

/** @param {HTMLElement} notice @param {unknown} error */
export function showError(notice, error) {
  notice.replaceChildren(explain(error));
  if (error instanceof BridgeError && error.needsOptions) {
    notice.append(button(t("openOptions"), () => messenger.runtime.openOptionsPage()));
  }
}
