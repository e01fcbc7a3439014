import "../common/once.js";
import { host } from "./host.js";
import { forgetKey, onKey } from "./keys.js";
import { keepFresh, refresh } from "./load.js";
import { drawPage } from "./page.js";
import { rankSelected } from "./plans.js";
import { rowsFrom } from "./selection.js";
import { drawWith, redraw, state } from "./state.js";
import { view } from "./views/index.js";

rowsFrom(() => view().rows());
drawWith(drawPage);
document.addEventListener("keydown", onKey);
document.addEventListener("click", forgetKey);
addEventListener("resize", redraw);
addEventListener("beforeunload", (event) => (state.sort.unsent || state.organise.unsent) && event.preventDefault());
await host.watchChosen?.(rankSelected);
await refresh();
keepFresh();
