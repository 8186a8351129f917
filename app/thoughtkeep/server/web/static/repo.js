// A repository's page: packs go in as text, and exports come out as files.
import { api } from "./api.js";
import { el, toast } from "./dom.js";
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

document.getElementById("pack-import").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { file, as_own: asOwn } = event.target.elements;
  try {
    const content = await file.files[0].text();
    const report = await api("POST", event.target.dataset.url, { content, as_own: asOwn.checked });
    const counts = { imported: report.imported, skipped: report.skipped };
    sessionStorage.setItem("toast", [_("%(imported)s imported, %(skipped)s skipped.", counts), ...report.errors.slice(0, 1)].join(" "));
    location.reload();
  } catch (problem) {
    toast(problem.message, "error");
  }
});
