// Finding a folder by what is typed.
/** @param {string} text */
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} typed */
export const wordsOf = (typed) => plain(typed).split(/[\s/]+/).filter(Boolean);

/** @template {{label: string}} Folder @param {Folder[]} folders @param {string} typed */
export function foldersMatching(folders, typed) {
  const words = wordsOf(typed);
  if (!words.length) return folders.toSorted((a, b) => a.label.localeCompare(b.label));
  /** Better if the folder's own name starts with the last word, or at least holds it. @param {string} label */
  const rank = (label) => {
    const at = plain(label.slice(label.lastIndexOf("/") + 1)).indexOf(words.at(-1) ?? "");
    return at < 0 ? 2 : Math.sign(at);
  };
  return folders
    .filter((folder) => words.every((word) => plain(folder.label).includes(word)))
    .sort((a, b) => rank(a.label) - rank(b.label) || a.label.length - b.label.length);
}

/** The path that is typed, with its parents as they are spelt; "" if it exists. @param {{label: string}[]} folders @param {string} typed */
export function newFolderName(folders, typed) {
  const paths = folders.flatMap(({ label }) => label.split("/").map((_, at, levels) => levels.slice(0, at + 1).join("/")));
  const spelt = new Map(paths.map((path) => [path.toLowerCase(), path]));
  let path = "";
  for (const level of typed.split("/").map((part) => part.trim()).filter(Boolean)) {
    const longer = path ? `${path}/${level}` : level;
    path = spelt.get(longer.toLowerCase()) ?? longer;
  }
  return folders.some(({ label }) => label === path) ? "" : path;
}
