// Saving a note. If it was changed elsewhere meanwhile, both texts are shown, and neither is lost.
import { api } from "./api.js";
import { fieldsOf } from "./app.js";
import { toast } from "./dom.js";

const form = document.getElementById("note");
const { id } = form.dataset;
let version = Number(form.dataset.version);
let unsaved = false;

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
    unsaved = false;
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
form.addEventListener("input", () => (unsaved = true));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
