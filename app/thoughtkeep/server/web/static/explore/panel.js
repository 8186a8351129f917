// What the graph and the map share around their canvas: loading, finding, the legend and the side panel.
import { api } from "../api.js";
import { el } from "../dom.js";
import { _ } from "../i18n.js";

const MOST_MATCHES = 30;

export const root = document.querySelector(".explorer");
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const part = (name) => document.querySelector(`[data-part=${name}]`);

document.querySelector(".explorer-bar select")?.addEventListener("change", ({ target }) => target.form.submit());

/** Fetch the page's data and hand it to `start`, or say why there is nothing to draw. */
export async function load(isEmpty, start) {
  try {
    const data = await api("GET", root.dataset.source);
    part("empty").hidden = !isEmpty(data);
    part("truncated").hidden = !data.truncated;
    if (isEmpty(data)) return;
    part("tools").hidden = false;
    start(data);
  } catch (problem) {
    if (problem.status === undefined) throw problem;
    part("failed").hidden = false;
    part("failed").querySelector("p").textContent = problem.message;
  } finally {
    part("loading").hidden = true;
  }
}

export function showPanel(...content) {
  part("content").replaceChildren(...content.filter(Boolean));
  part("panel").hidden = content.length === 0;
  part("panel").scrollTop = 0;
}

/** A list of items to go to. This is how the keyboard and a screen reader move through a drawing. */
export function choices(entries, choose) {
  const choice = ({ item, note }) => {
    const onclick = () => {
      choose(item);
      part("panel").focus({ preventScroll: true });
    };
    const label = el("span", { class: `dot ${item.tone}` }, item.label);
    return el("li", {}, el("button", { type: "button", onclick }, label, note && el("small", {}, note)));
  };
  return el("ul", { class: "choices" }, entries.map(choice));
}

/** Wire up the search box and the ways to close the panel. `choose(null)` clears the selection. */
export function offerSearch(items, choose) {
  const field = part("find");
  const matches = () => {
    const wanted = fold(field.value.trim());
    const rank = ({ label }) => (fold(label) === wanted) + fold(label).startsWith(wanted);
    const found = items.filter((item) => fold(item.label).includes(wanted));
    return found.sort((one, other) => rank(other) - rank(one)).slice(0, MOST_MATCHES);
  };
  field.addEventListener("input", () => {
    choose(null);
    if (!field.value.trim()) return;
    const found = matches().map((item) => ({ item }));
    showPanel(el("h2", {}, found.length ? _("Matches") : _("Nothing here matches")), choices(found, choose));
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (matches().length) choose(matches()[0]);
  });
  part("close").addEventListener("click", () => {
    choose(null);
    root.querySelector("canvas").focus({ preventScroll: true });
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
}

/** Groups are {label, tone, count}. Pressing one calls `focus` with it, and pressing it again with null. */
export function showLegend(groups, focus, more = []) {
  const press = (button, group) => {
    const wasPressed = button.ariaPressed === "true";
    for (const other of part("legend").querySelectorAll("button")) other.ariaPressed = String(other === button && !wasPressed);
    focus(wasPressed ? null : group);
  };
  const entry = (group) =>
    el(
      "button",
      { type: "button", class: `small quiet dot ${group.tone}`, "aria-pressed": "false", onclick: (event) => press(event.currentTarget, group) },
      el("span", {}, group.label),
      el("small", {}, String(group.count)),
    );
  part("legend").replaceChildren(...groups.map(entry), ...more);
}
