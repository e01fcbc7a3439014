// One alert for each mishap, as soon as the daemon has seen it.
const REMEMBERED = 200;

/** @param {Finding[]} findings */
export async function alertToMishaps(findings) {
  /** @type {{alerted?: string[]}} */
  const { alerted = [] } = await messenger.storage.local.get("alerted");
  const news = new Map(findings.filter((finding) => finding.cause).map((finding) => [`${finding.account} ${finding.finding} ${finding.folder}`, finding.mishap]));
  for (const key of alerted) news.delete(key);
  if (!news.size) return;
  await messenger.storage.local.set({ alerted: [...alerted, ...news.keys()].slice(-REMEMBERED) });
  for (const [key, mishap] of news) {
    // Some desktops read markup in an alert.
    const message = `${mishap?.headline} ${mishap?.question}`.replaceAll("<", "‹").replaceAll(">", "›");
    await messenger.notifications.create(key, { type: "basic", title: "mailaudit", message });
  }
}
