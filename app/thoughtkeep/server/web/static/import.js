// A chosen file is sent for a preview, and once more when that is confirmed: the server keeps no upload.
import { api, fragment } from "./api.js";
import { toast } from "./dom.js";

const POLL_MS = 1000;
const form = document.getElementById("upload");
const drop = document.getElementById("drop");
const sending = document.getElementById("sending");
const preview = document.getElementById("preview");

async function send(dryRun) {
  if (!form.elements.file.files.length) return;
  const body = new FormData(form);
  body.set("dry_run", dryRun);
  preview.replaceChildren();
  sending.hidden = false;
  form.inert = true;
  try {
    const started = await api("POST", "/api/imports", body);
    const place = dryRun ? preview : document.getElementById("imports");
    place.prepend(await fragment(`/import/${started.id}`));
    place.firstElementChild.scrollIntoView({ block: "center" });
    if (!dryRun) form.elements.file.value = "";
  } catch (problem) {
    toast(problem.message, "error");
  } finally {
    sending.hidden = true;
    form.inert = false;
  }
}

async function follow() {
  for (const report of document.querySelectorAll("[data-follow]:not(:focus-within)")) {
    try {
      report.replaceWith(await fragment(report.dataset.follow));
    } catch (problem) {
      toast(problem.message, "error");
    }
  }
  setTimeout(follow, POLL_MS);
}

form.addEventListener("change", () => send(true));
form.addEventListener("submit", (event) => event.preventDefault());
preview.addEventListener("click", (event) => event.target.id === "confirm" && send(false));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  form.elements.file.files = event.dataTransfer.files;
  send(true);
});
follow();
