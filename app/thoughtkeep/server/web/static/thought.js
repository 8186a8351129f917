// A thought's page: its clean-up, and showing what enrichment found once it is done.
import { cleanUp } from "./cleanup.js";
import { stagesOf } from "./stages.js";

document.getElementById("clean-up")?.addEventListener("click", async ({ target }) => {
  if (await cleanUp(target.dataset.thought)) location.reload();
});

async function reloadWhenRead(id) {
  for await (const { stage } of stagesOf(id)) {
    // Reloading would throw away an edit that is under way.
    if (["done", "failed"].includes(stage) && !document.querySelector("dialog[open], [aria-busy=true]")) location.reload();
  }
}

const reading = document.querySelector("[data-reading]");
if (reading) reloadWhenRead(reading.dataset.reading).catch(console.info);
