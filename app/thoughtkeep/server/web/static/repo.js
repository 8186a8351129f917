// A repository's page: packs go in as text, and exports come out as files.
import { api } from "./api.js";
import { el } from "./dom.js";
import { sendOnce } from "./forms.js";
import { _ } from "./i18n.js";

function saveReplyOf(id, fileName) {
  const source = document.getElementById(id);
  source.addEventListener("api:done", ({ detail }) => {
    const href = URL.createObjectURL(new Blob([detail.content]));
    el("a", { href, download: fileName(source) }).click();
  });
}

saveReplyOf("pack-export", (form) => `${form.elements.pack_id.value}.eidet`);
saveReplyOf("markdown-export", () => "memories.md");

const importForm = document.getElementById("pack-import");
const outcome = document.getElementById("pack-outcome");

function tell(kind, lines) {
  outcome.replaceChildren(el("div", { class: `notice ${kind}` }, ...lines.map((line) => el("p", {}, line))));
}

async function importPack() {
  const { file, as_own: asOwn } = importForm.elements;
  try {
    const content = await file.files[0].text();
    if (!content.trim()) return tell("error", [_("This file is empty. Export the pack again.")]);
    const report = await api("POST", importForm.dataset.url, { content, as_own: asOwn.checked });
    // The page is loaded again, to show the new layer and the context with it.
    sessionStorage.setItem("pack-report", JSON.stringify(report));
    return location.href;
  } catch (problem) {
    tell("error", [problem.message]);
  }
}

importForm.addEventListener("submit", (event) => {
  event.preventDefault();
  sendOnce(importForm, importPack);
});

const report = JSON.parse(sessionStorage.getItem("pack-report"));
sessionStorage.removeItem("pack-report");
if (report) {
  const counts = _("%(imported)s imported, %(skipped)s skipped, %(removed)s removed.", report);
  tell(report.errors.length ? "warning" : "", [counts, ...report.errors]);
  outcome.scrollIntoView({ block: "nearest" });
}
