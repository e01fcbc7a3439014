// The browser's Back goes to the view before, or at a phone's width from a message to its list.
import { inThunderbird } from "../common/text.js";
import { redraw, state } from "./state.js";
import { enter } from "./views/index.js";

const NARROW = matchMedia("(max-width: 48rem)");

/** After drawing. */
export function notePlace() {
  const [was, now] = [history.state, { view: state.view, reading: state.reading && NARROW.matches }];
  if (inThunderbird || (was?.view === now.view && was.reading === now.reading)) return;
  const isOnward = was && was.view !== "setup" && (was.view !== now.view || now.reading);
  history[isOnward ? "pushState" : "replaceState"](now, "");
}

/** @param {PopStateEvent} event */
export function goBack({ state: place }) {
  if (!place) return;
  state.dialog = undefined;
  if (place.view !== state.view) enter(place.view);
  state.reading = place.reading;
  redraw();
}
