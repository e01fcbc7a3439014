// A double click, a double tap or a held key is one press, whatever has come under the pointer or the focus meanwhile.
// It has no exports, since the banner, which cannot import, runs it too.
{
  const DOUBLE_MS = 500;
  const SAME_SPOT_PX = 32;
  /** @type {{at: number, x: number, y: number, acted: boolean} | undefined} */
  let lastClick;
  /** @type {EventTarget | null} */
  let keyWentTo = null;

  /** @param {Event} event @param {string} selector */
  const isOn = ({ target }, selector) => target instanceof Element && Boolean(target.closest(selector));
  /** @param {Event} event */
  const acts = (event) => isOn(event, "button, [role=option]");

  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  /** Not every browser counts taps, and none counts Enter on a button. @param {MouseEvent} event */
  const isSecond = (event) => {
    const isSoon = lastClick && event.timeStamp - lastClick.at < DOUBLE_MS && Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y) < SAME_SPOT_PX;
    return (event.detail > 1 || isSoon) && (acts(event) || lastClick?.acted);
  };

  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (!event.isTrusted) return;
    if (isSecond(event)) swallow(event);
    else lastClick = { at: event.timeStamp, x: event.clientX, y: event.clientY, acted: acts(event) };
  };

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!event.repeat) keyWentTo = event.target;
    if (!["Enter", " "].includes(event.key)) lastClick = undefined;
    // A letter may repeat in the field where it was pressed, but not in one that it has opened.
    const hasStrayed = event.key.length === 1 && event.target !== keyWentTo;
    if (event.repeat && (event.key === "Enter" || hasStrayed) && isOn(event, "button, input")) swallow(event);
  };

  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  // Or it would take the focus from a dialog that the first click has opened.
  addEventListener("mousedown", (event) => isSecond(event) && event.preventDefault(), true);
}
