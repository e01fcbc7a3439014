// Actions and edits reach the daemon in the order in which the user made them.
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @template Result @param {() => Result | Promise<Result>} task @returns {Promise<Result>} */
export function inTurn(task) {
  const done = queue.then(task);
  queue = done.catch(() => {});
  return done;
}
