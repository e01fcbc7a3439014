// What the pickers of the page and the popup share: nothing is chosen unasked, and a large move is confirmed.
import { wordsOf } from "./search.js";

const MOST_UNASKED = 20;

export const NOTHING = -1;
/** No other command has it, so that no key pressed twice gives the answer too. */
export const YES = "y";

/** @param {KeyboardEvent} event */
export const isYes = ({ key, repeat, ctrlKey, metaKey, altKey }) => key.toLowerCase() === YES && !(repeat || ctrlKey || metaKey || altKey);

/** @param {number} count of messages that would move */
export const isLarge = (count) => count > MOST_UNASKED;

/** Typing a name chooses its best match. @param {string} typed */
export const chosenBy = (typed) => (wordsOf(typed).length ? 0 : NOTHING);

/** After an arrow key. @param {number} at @param {number} step @param {number} count of options */
export const stepped = (at, step, count) => Math.min(count - 1, Math.max(0, at + step));

/** A weak guess whose only reason is that there is none. @param {{folder: string, confidence: number, reason: string | null}} suggestion */
export const isPadding = ({ folder, confidence, reason }) => confidence < 0.5 && reason === `Little points to ${folder}.`;
