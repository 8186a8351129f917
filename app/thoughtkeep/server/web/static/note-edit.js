// Saving a note. If it was changed elsewhere meanwhile, both texts are shown, and neither is lost.
// What is typed is also kept in the browser until it is saved, since a phone closes tabs without asking.
import { account } from "./account.js";
import { api } from "./api.js";
import { fieldsOf } from "./app.js";
import { el } from "./dom.js";
import { DraftKeys } from "./drafts.js";
import { isChanged, sendOnce } from "./forms.js";
import { _ } from "./i18n.js";

const form = document.getElementById("note");
const { title, text, tags } = form.elements;
const { id } = form.dataset;
const keys = new DraftKeys(`note:${account}:${id ?? "new"}`);
let version = Number(form.dataset.version);
let unsaved = false;

function keepDraft() {
  const fields = [title, text, tags].filter(isChanged).map(({ name, value }) => [name, value]);
  if (!fields.length) return dropDraft();
  unsaved = true;
  localStorage.setItem(keys.own, JSON.stringify({ version, fields, tagsRead: tags.defaultValue }));
}

function dropDraft() {
  unsaved = false;
  localStorage.removeItem(keys.own);
}

/** The draft keeps the version and the tags that it began from, so it cannot overwrite a later edit unseen. */
function takeDraft(key) {
  const draft = JSON.parse(localStorage.getItem(key));
  for (const [name, value] of draft.fields) form.elements[name].value = value;
  if (isChanged(tags)) tags.defaultValue = draft.tagsRead ?? "";
  if (isChanged(title) || isChanged(text)) version = draft.version;
  keepDraft();
  localStorage.removeItem(key);
  document.getElementById("restored").hidden = !unsaved;
}

async function showConflict() {
  const note = await api("GET", `/api/notes/${id}`);
  version = note.version;
  const mine = new Set([title.value, "", ...text.value.split("\n")]);
  const lines = document.createDocumentFragment();
  for (const line of [note.title ?? "", "", ...note.text.split(/\r?\n/)]) lines.append(mine.has(line) ? line : el("mark", {}, line), "\n");
  const conflict = document.getElementById("conflict");
  conflict.querySelector("pre").replaceChildren(lines);
  conflict.hidden = false;
  conflict.scrollIntoView();
}

async function save() {
  try {
    const fields = fieldsOf(form);
    const note = await (id ? api("PATCH", `/api/notes/${id}`, { ...fields, version }) : api("POST", "/api/notes", fields));
    dropDraft();
    return `/notes/${note.id}`;
  } catch (problem) {
    if (problem.code !== "stale_version") throw problem;
    await showConflict();
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  sendOnce(form, save);
});
form.addEventListener("input", keepDraft);
document.getElementById("cancel").addEventListener("click", (event) => {
  if (unsaved && !confirm(_("Discard what you have not saved?"))) event.preventDefault();
  else dropDraft();
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
// Over plain HTTP, another tab may have taken this draft for a left one.
addEventListener("storage", ({ key }) => unsaved && key === keys.own && keepDraft());

const [left] = await keys.left();
if (left && !unsaved) takeDraft(left);
