// The optional clean-up: show what would change, and ask.
import { api, worded } from "./api.js";
import { el, toast } from "./dom.js";
import { _ } from "./i18n.js";

// Comparing takes time and memory for each pair of words, so beyond this both texts are shown whole.
const MOST_PAIRS = 4_000_000;

/** The two texts as one, with <del> and <ins> around the words outside their longest common subsequence. */
function changes(before, after) {
  const [old, fresh] = [before, after].map((text) => text.match(/[\p{L}\p{M}\p{N}]+|[^]/gu));
  if (old.length * fresh.length > MOST_PAIRS) return [el("del", {}, before), "\n\n", el("ins", {}, after)];
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(fresh.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      common[i][j] = old[i] === fresh[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const nodes = [];
  const add = (tag, word) => (nodes.at(-1)?.localName === tag ? nodes.at(-1).append(word) : nodes.push(el(tag, {}, word)));
  for (let i = 0, j = 0; i < old.length || j < fresh.length; ) {
    if (old[i] === fresh[j]) {
      add("span", old[i++]);
      j++;
    } else if (j === fresh.length || (i < old.length && common[i + 1][j] >= common[i][j + 1])) add("del", old[i++]);
    else add("ins", fresh[j++]);
  }
  return nodes;
}

function ask(original, proposal, warning) {
  const warnings = [...(proposal.deviates ? [_("This may change the meaning.")] : []), ...(warning ? [warning] : [])];
  const dialog = el("dialog", { "aria-label": _("Clean up") },
    el("form", { class: "stack", method: "dialog" },
      el("h2", {}, _("Use the cleaned-up text?")),
      el("p", { class: "words" }, changes(original, proposal.text)),
      warnings.length > 0 && el("p", { class: "notice warning" }, warnings.join(" ")),
      el("p", { class: "muted small" }, _("Your original words are always kept.")),
      el("div", { class: "row" },
        el("button", { class: "primary", value: "use" }, _("Use it")),
        el("button", { class: "quiet", autofocus: true }, _("Keep mine")))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "use");
    };
  });
}

/** Offer a cleaner text for a thought. Gives the changed thought, or null if it stays as it is. */
export async function cleanUp(id) {
  const url = `/api/thoughts/${id}`;
  try {
    const [thought, proposal] = await Promise.all([api("GET", url), api("POST", `${url}/interpret`)]);
    const warning = await worded([...proposal.deviations, ...proposal.degraded]);
    if (proposal.text === thought.text) toast(warning || _("There is nothing to clean up."));
    else if (await ask(thought.text, proposal, warning)) {
      return await api("POST", `${url}/interpret/confirm`, { text: proposal.text, version: proposal.version });
    }
  } catch (problem) {
    toast(problem.message, "error");
  }
  return null;
}
