// Runs inside the shown message, where modules cannot be imported.
(async () => {
  const { text, reason, move, keep, kept, review, finding } = await messenger.runtime.sendMessage({ type: "banner" });
  if (!text) return;
  const banner = Object.assign(document.createElement("div"), { id: "mailaudit-banner", role: "status" });
  const words = Object.assign(document.createElement("span"), { textContent: text, title: reason });
  banner.append(words);
  for (const [label, type] of [[move, "moveShown"], [keep, "keepShown"], [review, "review"]].filter(([label]) => label)) {
    const button = Object.assign(document.createElement("button"), { textContent: label, name: type });
    button.addEventListener("click", async () => {
      banner.inert = true;
      const failure = await messenger.runtime.sendMessage({ type, finding }).finally(() => (banner.inert = false));
      if (failure?.error) words.textContent = failure.error;
      else if (type === "keepShown") banner.replaceChildren(kept);
    });
    banner.append(button);
  }
  document.body.prepend(banner);
})();
