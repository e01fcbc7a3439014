// The folders of an account, to tick those that are left out.
import { t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { redraw } from "../state.js";

/** @param {string} id @param {FolderChoice[]} folders @param {(folder: string) => boolean} isTicked @param {(folder: string, on: boolean) => unknown} set */
export function folderTicks(id, folders, isTicked, set) {
  const rows = folders.map(({ folder, pattern }) => {
    const levels = folder.split("/");
    const isBelow = levels.some((_, depth) => depth > 0 && isTicked(levels.slice(0, depth).join("/")));
    const isCovered = !isTicked(folder) && (isBelow || pattern !== null);
    /** @param {{currentTarget: HTMLInputElement}} event */
    const onChange = ({ currentTarget }) => {
      set(folder, currentTarget.checked);
      redraw();
    };
    return h(
      "label",
      { key: folder, style: { paddingInlineStart: `${0.5 + 1.4 * (levels.length - 1)}rem` } },
      h("input", { type: "checkbox", "aria-label": folder, checked: isTicked(folder) || isCovered, disabled: isCovered, onChange }),
      h("span", { dir: "auto" }, levels.at(-1)),
      isCovered && h("span", { class: "quiet" }, isBelow ? t("withItsParent") : t("byPattern", pattern ?? "")),
    );
  });
  return h("div", { id, class: "folder-ticks", role: "group", "aria-label": t("foldersLeftOut") }, rows);
}
