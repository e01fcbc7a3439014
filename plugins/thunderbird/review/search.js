// Searching the mail. What is shown is always the answer to `sent`, and a plan is made from the same.
import { ask } from "./host.js";
import { rebuild, remember, state } from "./state.js";

const PAGE = 100;
const MOST = 5000;

/** Again whenever mail may have moved. */
export async function loadFound() {
  const { account, search } = state;
  if (!search.sent) return;
  const mine = ++search.revision;
  const answer = await ask("find", { account, ...search.sent, limit: search.limit }, 60).then((found) => ({ found, error: undefined }), (error) => ({ found: undefined, error }));
  if (mine === search.revision) Object.assign(search, answer);
  rebuild();
}

/** @param {Sought} sought @param {string} [likeWhat] the subject of the message that it is to be like */
export function find(sought, likeWhat = state.search.likeWhat) {
  const sent = Object.values(sought).some((typed) => typed?.trim()) ? { ...sought } : undefined;
  Object.assign(state.search, { typed: sought, sent, likeWhat, limit: PAGE, found: undefined, error: undefined, revision: state.search.revision + 1 });
  Object.assign(state.lists.find, { cursor: "", index: 0, follow: true });
  Object.assign(state, { view: "find", reading: false });
  remember();
  rebuild();
  return loadFound();
}

export const canShowMore = () => Boolean(state.search.found?.more) && state.search.limit < MOST;

export function showMore() {
  state.search.limit = Math.min(MOST, 5 * state.search.limit);
  return loadFound();
}
