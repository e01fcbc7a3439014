// The folders that were last filed to through the add-on.
const REMEMBERED = 30;

/** The latest first. @returns {Promise<string[]>} */
export const recentFolders = async () => (await messenger.storage.local.get("recent")).recent ?? [];

/** @param {string[]} ids */
export const noteRecent = async (ids) => messenger.storage.local.set({ recent: [...new Set([...ids, ...(await recentFolders())])].slice(0, REMEMBERED) });
