// Saving a note. If it was changed elsewhere meanwhile, both texts are shown, and neither is lost.
// What is typed is also kept in the browser until it is saved, since a phone closes tabs without asking.
import { api } from "./api.js";
import { fieldsOf } from "./app.js";
import { toast } from "./dom.js";
import { _ } from "./i18n.js";
import { currentAccount } from "./sender.js";

const form = document.getElementById("note");
const { id } = form.dataset;
let version = Number(form.dataset.version);
const draftKey = `note:${currentAccount()}:${id ?? "new"}`;
let unsaved = false;

function keepDraft() {
  unsaved = true;
  localStorage.setItem(draftKey, JSON.stringify({ version, fields: [...new FormData(form)] }));
}

function dropDraft() {
  unsaved = false;
  localStorage.removeItem(draftKey);
}

/** The draft keeps the version that it began from, so it cannot overwrite a later edit unseen. */
function restoreDraft(draft) {
  for (const [name, value] of draft.fields) form.elements[name].value = value;
  version = draft.version;
  unsaved = true;
  document.getElementById("restored").hidden = false;
}

async function showConflict() {
  const note = await api("GET", `/api/notes/${id}`);
  version = note.version;
  const conflict = document.getElementById("conflict");
  conflict.querySelector("pre").textContent = `${note.title}\n\n${note.text}`;
  conflict.hidden = false;
}

async function save() {
  try {
    const fields = fieldsOf(form);
    const note = await (id ? api("PATCH", `/api/notes/${id}`, { ...fields, version }) : api("POST", "/api/notes", fields));
    dropDraft();
    location.assign(`/notes/${note.id}`);
  } catch (problem) {
    if (problem.code !== "stale_version") throw problem;
    await showConflict();
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  await save().catch((problem) => toast(problem.message, "error"));
  form.ariaBusy = null;
});
form.addEventListener("input", keepDraft);
document.getElementById("cancel").addEventListener("click", (event) => {
  if (unsaved && !confirm(_("Discard what you have not saved?"))) event.preventDefault();
  else dropDraft();
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

const left = localStorage.getItem(draftKey);
if (left) restoreDraft(JSON.parse(left));
