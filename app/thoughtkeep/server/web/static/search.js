// Search as you type. The server renders the results, so this only swaps them in.
import { fragment } from "./api.js";
import { el } from "./dom.js";
import { ngettext } from "./i18n.js";

const PAUSE_MS = 180;
const [form, results, found, spinner] = ["search", "results", "found", "searching"].map((id) => document.getElementById(id));
let pause, running;

async function search({ glance }) {
  clearTimeout(pause);
  running?.abort();
  running = new AbortController();
  // While 2024 is typed into a date, that holds the years 2, 20 and 202.
  const query = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && form.elements[name].validity.valid));
  if (glance) query.set("glance", true);
  history.replaceState(null, "", `/search?${query}`);
  spinner.hidden = false;
  try {
    results.replaceChildren(await fragment(`/search/results?${query}`, running));
    const count = results.querySelectorAll("#strong .thought").length;
    found.textContent = ngettext("%(num)s result", "%(num)s results", count);
  } catch (problem) {
    if (problem.name === "AbortError") return;
    results.replaceChildren(el("p", { class: "notice error", role: "alert" }, problem.message));
  }
  spinner.hidden = true;
}

form.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(search, PAUSE_MS, { glance: true });
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search({ glance: false });
});

// Feedback counts each time it is sent, so a result takes it once.
results.addEventListener("api:done", ({ target }) => {
  if (!target.closest("[data-feedback]")) return;
  target.ariaPressed = "true";
  for (const button of target.closest("[data-feedback]").children) button.disabled = true;
});
