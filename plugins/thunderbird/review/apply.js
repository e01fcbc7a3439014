// Carrying out a stored plan, or a part of it, exactly as the page has shown it.
import { messages, t } from "../common/text.js";
import { fileByClient, MOVE_SECONDS, perform, whatMoved } from "./actions.js";
import { ask } from "./host.js";
import { itemsOf, stillThere, waitingPlans } from "./plans.js";
import { state, takesChanges } from "./state.js";

/** The daemon takes a folder that exists in any letter case. @param {Item} item */
const routeOf = ({ key, to }) => `${key}\n${to?.toLowerCase()}`;

/** The plan as it is stored now, if it would move just these. @param {PlanView} view @param {Plan} shown @param {Addressed[]} items @param {boolean} isWhole */
async function unchanged(view, shown, items, isWhole) {
  const [plan] = await waitingPlans(view, shown.account);
  if (plan?.plan !== shown.plan) return undefined;
  const wasTicked = new Map(items.map((item) => [routeOf(item), item.ticked]));
  const stored = stillThere({ ...plan, items: await itemsOf(plan) }).filter((item) => (isWhole ? item.ticked : wasTicked.has(routeOf(item))));
  return stored.length === items.length && stored.every((item) => wasTicked.get(routeOf(item)) === item.ticked) ? plan : undefined;
}

/** @param {PlanView} view @param {Plan} shown @param {Addressed[]} items @param {boolean} isWhole whether these are all that is ticked, which ends the plan */
export function applyPlan(view, shown, items, isWhole) {
  const [{ account }, ids] = [shown, new Set(items.map((item) => item.id))];
  for (const { key } of items) state.failures.delete(key);
  perform(t("moving", messages(items.length)), items, async (outcome) => {
    await outcome.attempt(account, [], async () => {
      const plan = await unchanged(view, shown, items, isWhole);
      if (!plan) throw new Error(t("planChanged", shown.plan));
      await outcome.attempt(account, items, async () => {
        if (!takesChanges(account)) return outcome.undo.filed.push(...(await fileByClient(outcome, items)));
        // Without ids, a plan that was cut off would go on with what it had begun, whatever is ticked.
        const only = isWhole && plan.state !== "cut_off" ? null : [...ids];
        /** @type {Moved[]} */
        const rows = await ask("organise/apply", { account, plan: plan.plan, ids: only, revision: plan.revision }, MOVE_SECONDS);
        // The others had been dealt with before, and were no longer shown.
        outcome.addMoves(rows.filter((row) => ids.has(row.id) || (!only && !row.problem)));
        outcome.addBatch(account, rows);
      });
    });
    return whatMoved(outcome);
  });
}
