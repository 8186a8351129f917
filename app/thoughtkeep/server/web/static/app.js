// What every page can do without a script of its own.
//
// A form or button with data-api="METHOD /url" calls the API. A form sends its named fields as JSON;
// a {name} in the URL takes that field instead, and data-body adds fixed JSON. data-confirm asks first,
// and data-done is shown afterwards. Then the page reloads, unless data-then is "stay" or an address, in
// which {id} is the reply's id. The element also emits "api:done", whose detail is the reply.
// A refusal emits "api:failed", whose detail is the Problem; cancel that to show it in your own way.
// A form with data-base="NAME NAME" also sends what those fields held, so that edits that cross are merged.
// data-undo="METHOD /url", with data-undo-body, puts a button that takes it back beside data-done's message.
//
// A button with data-copy="ID" copies that element's text. data-open="ID" opens a dialog, and data-close its own.
import { api } from "./api.js";
import { el, toast } from "./dom.js";
import { isChanged, sendOnce, servedValue } from "./forms.js";
import { _ } from "./i18n.js";
import "./sign-out.js";

/** Tags as people type them: "home, diy" or "#home #diy". */
export const tagsIn = (text) => text.split(/,|(?:^|\s)#/).map((tag) => tag.trim().replace(/^#/, "")).filter(Boolean);

/** An empty field is left out, or sent as null with data-empty="null". data-list splits at commas, and data-tags too. */
function valueOf(field, text = field.type === "checkbox" ? field.checked : field.value) {
  if (field.type === "checkbox") return text;
  if ("tags" in field.dataset) return tagsIn(text);
  if ("list" in field.dataset) return text.split(",").map((part) => part.trim()).filter(Boolean);
  if (text === "") return field.dataset.empty === "null" ? null : undefined;
  return ["number", "range"].includes(field.type) ? Number(text) : text;
}

/**
 * A form's fields as an object. Checkboxes that have a value make a list under their shared name.
 * A form with data-changes-only leaves out the texts and choices that were not touched.
 */
export function fieldsOf(form) {
  const fields = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || (field.type === "radio" && !field.checked)) continue;
    if ("changesOnly" in form.dataset && !isChanged(field)) continue;
    if (field.type === "checkbox" && field.hasAttribute("value")) {
      fields[field.name] = [...(fields[field.name] ?? []), ...(field.checked ? [field.value] : [])];
    } else {
      fields[field.name] = valueOf(field);
    }
  }
  const based = form.dataset.base?.split(" ").filter((name) => name in fields).map((name) => form.elements[name]);
  if (based) fields.base = Object.fromEntries(based.map((field) => [field.name, valueOf(field, servedValue(field))]));
  return fields;
}

function take(fields, name) {
  const value = fields[name];
  delete fields[name];
  return value;
}

/** Gives the address to go to, if any. */
async function call(source, fields) {
  const { api: target, body, confirm: question, done, then, undo, undoBody } = source.dataset;
  if (question && !confirm(question)) return;
  const [method, address] = target.split(" ");
  const url = address.replace(/\{(\w+)\}/g, (_match, name) => encodeURIComponent(take(fields, name)));
  let reply;
  try {
    reply = await api(method, url, fields || body ? { ...JSON.parse(body ?? "{}"), ...fields } : undefined);
  } catch (problem) {
    // The reload puts what was typed back, beside what the other edit wrote.
    if (problem.code === "stale_version" && fields?.base) return location.reload();
    if (source.dispatchEvent(new CustomEvent("api:failed", { detail: problem, bubbles: true, cancelable: true }))) throw problem;
    return;
  }
  source.dispatchEvent(new CustomEvent("api:done", { detail: reply, bubbles: true }));
  if (then === "stay") {
    if (done) toast(done);
    return source.reset?.();
  }
  const label = source.ariaLabel ? `[aria-label="${CSS.escape(source.ariaLabel)}"]` : "";
  const used = then ? null : `${source.tagName}[data-api="${CSS.escape(target)}"]${label}`;
  sessionStorage.setItem("carried", JSON.stringify({ done, undo, undoBody, used }));
  return then ? then.replace("{id}", reply?.id) : location.href;
}

async function copy(node) {
  getSelection().selectAllChildren(node);
  // Plain HTTP has no clipboard API, so there the text is left selected.
  if (!navigator.clipboard) return toast(_("Selected. Copy it with your keyboard or menu."));
  await navigator.clipboard.writeText(node.textContent);
  toast(_("Copied"));
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  sendOnce(event.target, () => call(event.target, fieldsOf(event.target)));
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.api) sendOnce(button, () => call(button));
  if (button?.dataset.copy) copy(document.getElementById(button.dataset.copy));
  if (button?.dataset.open) document.getElementById(button.dataset.open).showModal();
  if (button?.hasAttribute("data-close")) button.closest("dialog").close();
});

/** After a reload, say what was done, and put the keyboard back where it was. */
function carryOn({ done, undo, undoBody, used }) {
  const undoButton = undo && el("button", { class: "small", "data-api": undo, "data-body": undoBody }, _("Undo"));
  if (done) toast(done, "", undoButton);
  const source = used && document.querySelector(used);
  // Only a form that adds something is typed in again: elsewhere a phone's keyboard would be in the way.
  const field = source?.elements?.[0];
  const next = field ? !field.value && field : source;
  (next || undoButton)?.focus({ preventScroll: true });
}

carryOn(JSON.parse(sessionStorage.getItem("carried") ?? "{}"));
sessionStorage.removeItem("carried");
