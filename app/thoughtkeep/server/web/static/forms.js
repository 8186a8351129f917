// What holds for every form: it is sent once, and what was typed in it survives a reload and Back.
//
// A form that keeps a draft of its own says data-own-draft. A button for which two quick clicks mean two
// steps says data-repeats.
import { account, stillSignedIn } from "./account.js";
import { el, toast } from "./dom.js";
import { _ } from "./i18n.js";

const UNKEPT_TYPES = ["hidden", "password", "file", "search"];
// A user can stop a page from loading, and no event says so.
const LONGEST_WAIT_MS = 30000;

const sent = new WeakSet();
let storedAt;

/** Mark a form or button as done with, while the next page loads. */
function finish(source) {
  sent.add(source);
  source.ariaBusy = "true";
  source.setAttribute("autocomplete", "off"); // Or on Back the browser fills in what was sent.
  setTimeout(() => (source.ariaBusy = null), LONGEST_WAIT_MS);
}

/**
 * Run a form's or a button's `work`, unless that is under way. If it gives an address, go there;
 * `location.href` reloads. What it throws is shown, and what was typed stays.
 */
export async function sendOnce(source, work) {
  if (source.ariaBusy === "true") return;
  source.ariaBusy = "true";
  let next;
  try {
    next = await work();
  } catch (problem) {
    toast(problem.message, "error");
  }
  if (typeof next !== "string") return void (source.ariaBusy = null);
  finish(source);
  if (next === location.href) location.reload();
  else location.assign(next);
}

const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const valueIn = (field) => (isTicked(field) ? field.checked : field.value);

/** What the server put in a field. */
export function servedValue(field) {
  if (isTicked(field)) return field.defaultChecked;
  if (!field.options) return field.defaultValue.replaceAll("\r\n", "\n");
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
}

export const isChanged = (field) => valueIn(field) !== servedValue(field);

/** Each field that is worth keeping, under a name that it has again on the next load. */
function keptFields() {
  const fields = new Map();
  for (const form of document.querySelectorAll("form:not([data-own-draft], [role=search])")) {
    const owner = form.dataset.api ?? form.getAttribute("id") ?? form.getAttribute("action");
    for (const field of form.querySelectorAll(":is(input, textarea, select)[name]:not([autocomplete=off])")) {
      if (UNKEPT_TYPES.includes(field.type)) continue;
      let name = `${owner} ${field.name} ${isTicked(field) ? field.value : ""}`;
      while (fields.has(name)) name += "+";
      fields.set(name, field);
    }
  }
  return fields;
}

const storageKey = () => `typed:${account}:${location.pathname}${location.search}`;

/** In sessionStorage, so that each tab has its own. */
function storeTyped() {
  const typed = [...keptFields()]
    .filter(([, field]) => !sent.has(field.form) && isChanged(field))
    .map(([name, field]) => ({ name, value: valueIn(field), base: servedValue(field) }));
  sessionStorage.removeItem(storedAt);
  if (typed.length) sessionStorage.setItem((storedAt = storageKey()), JSON.stringify(typed));
}

function restoreTyped() {
  const fields = keptFields();
  for (const { name, value, base } of JSON.parse(sessionStorage.getItem((storedAt = storageKey())) ?? "[]")) {
    const field = fields.get(name);
    if (!field || value === servedValue(field)) continue;
    field[isTicked(field) ? "checked" : "value"] = value;
    if (field.matches("[data-base] :is([data-tags], [data-list])")) {
      field.defaultValue = base; // The server merges names, if it knows which were read.
    } else if (base !== servedValue(field)) {
      // The form is now based on the newer value, which must not be overwritten unseen.
      const text = _("This was changed elsewhere meanwhile, to: %(text)s", { text: servedValue(field) });
      (field.closest("label") ?? field).after(el("p", { class: "notice warning meanwhile", role: "alert" }, text));
    }
    for (let box = field; (box = box.parentElement.closest("details")); ) box.open = true;
    if (!document.querySelector("dialog[open]")) field.closest("dialog")?.showModal();
    toast(_("What you had entered is back. It is not saved yet."));
  }
}

function block(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// The second click of a double click may land on the next page, or on a button that has moved under it.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button:not([data-repeats])") && block(event), true);
addEventListener("submit", (event) => (event.target.ariaBusy === "true" || !stillSignedIn()) && block(event), true);
addEventListener("submit", (event) => !event.defaultPrevented && event.target.method === "post" && finish(event.target));
addEventListener("input", ({ target }) => sent.delete(target.form));
addEventListener("close", ({ target }) => target.querySelectorAll?.("form").forEach((form) => form.reset()), true);

addEventListener("pagehide", storeTyped);
// A phone may discard a hidden tab with no further event.
document.addEventListener("visibilitychange", () => document.hidden && storeTyped());
// A page that the browser kept for Back shows the past, and may be another account's.
addEventListener("pageshow", ({ persisted }) => persisted && stillSignedIn() && location.reload());

// A page that answers a POST names the address that it stands for. Reloading that does not post again.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address);
restoreTyped();
