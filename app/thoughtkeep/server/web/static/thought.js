// A thought's page: its clean-up, and showing what enrichment found once it is done.
import { api } from "./api.js";
import { cleanUp } from "./cleanup.js";
import { stagesOf } from "./stages.js";

document.getElementById("clean-up")?.addEventListener("click", async ({ target }) => {
  if (await cleanUp(target.dataset.thought)) location.reload();
});

const PROGRESS_MS = 1000;

async function reloadWhenRead(id) {
  const bar = document.querySelector("#file progress");
  while (bar) {
    const { file, progress } = await api("GET", `/api/thoughts/${id}/contents?limit=1`);
    bar.value = progress;
    if (file.state !== "reading") break;
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
  }
  for await (const { stage } of stagesOf(id)) {
    // Reloading would throw away an edit that is under way.
    if (["done", "failed"].includes(stage) && !document.querySelector("dialog[open], [aria-busy=true]")) location.reload();
  }
}

const reading = document.querySelector("[data-reading]");
if (reading) reloadWhenRead(reading.dataset.reading).catch(console.info);
