// Look for the entities to merge into this one. What has been ticked stays while the search changes.
import { api } from "../api.js";
import { el, toast } from "../dom.js";
import { _, ngettext } from "../i18n.js";

const PAUSE_MS = 150;
const SHOWN = 8;

const field = document.getElementById("merge-query");
const list = document.getElementById("merge-choices");
const submit = field.form.querySelector("button.primary");
let timer;
let latest;

function choice({ id, label, mentions }) {
  const count = el("small", { class: "muted" }, ngettext("%(num)s thought", "%(num)s thoughts", mentions));
  return el("label", { class: "check" }, el("input", { type: "checkbox", name: "ids", value: id }), label, count);
}

async function search() {
  const query = new URLSearchParams({ space: field.dataset.space, limit: SHOWN });
  if (field.value.trim()) query.set("query", field.value.trim());
  const request = (latest = api("GET", `/api/entities?${query}`));
  const { items } = await request;
  if (request !== latest) return;
  const ticked = [...list.querySelectorAll(":checked")];
  const known = new Set([field.dataset.own, ...ticked.map((box) => box.value)]);
  const found = items.filter(({ id }) => !known.has(id)).map(choice);
  const none = el("p", { class: "muted" }, _("No other entity matches."));
  list.replaceChildren(...ticked.map((box) => box.parentNode), ...(found.length ? found : [none]));
}

function searchSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => search().catch((problem) => toast(problem.message, "error")), PAUSE_MS);
}

field.addEventListener("input", searchSoon);
// Enter asks for a search here, and a merge cannot be undone.
field.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
document.querySelector("[data-open=merge]").addEventListener("click", searchSoon);
list.addEventListener("change", () => (submit.disabled = !list.querySelector(":checked")));
