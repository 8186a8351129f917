// Unsaved text. localStorage writes at once, so closing the tab mid-word loses nothing.
import { randomId } from "./outbox.js";

/** Keep a box's text under a key of this tab's own, and take over one that a closed tab left. */
export function keepDraft(box, account) {
  const prefix = `draft:${account}:`;
  const own = prefix + randomId();
  const keep = () => (box.value.trim() ? localStorage.setItem(own, box.value) : localStorage.removeItem(own));

  async function adopt() {
    // A lock shows that a draft's tab is still open. Plain HTTP has no locks, so there an open tab's
    // draft may be taken; that tab writes it again when it closes.
    navigator.locks?.request(own, () => new Promise(() => {}));
    const inUse = ((await navigator.locks?.query())?.held ?? []).map((lock) => lock.name);
    const left = Object.keys(localStorage).filter((key) => key.startsWith(prefix) && key !== own && !inUse.includes(key));
    if (!left.length) return;
    box.value = [...new Set([...left.map((key) => localStorage.getItem(key)), box.value])].filter(Boolean).join("\n\n");
    keep();
    for (const key of left) localStorage.removeItem(key);
  }

  box.addEventListener("input", keep);
  addEventListener("pagehide", keep);
  keep();
  adopt();
  return keep;
}
