import "../common/once.js";
import { host } from "./host.js";
import { forgetKey, onKey } from "./keys.js";
import { keepFresh, loaded, refresh } from "./load.js";
import { drawPage } from "./page.js";
import { planChosen } from "./plans.js";
import { rowsFrom } from "./selection.js";
import { drawWith, redraw } from "./state.js";
import { view } from "./views/index.js";

rowsFrom(() => view().rows());
drawWith(drawPage);
document.addEventListener("keydown", onKey);
document.addEventListener("click", forgetKey);
addEventListener("resize", redraw);
await host.watchChosen?.(planChosen);
loaded.then(() => view().enter?.());
await refresh();
keepFresh();
