// Following a thought through enrichment, as the server streams its stages.
import { api, request, worded } from "./api.js";
import { cleanUp } from "./cleanup.js";
import { el } from "./dom.js";
import { _, locale, term } from "./i18n.js";

/** Yield each line of a thought's stream. The last one's stage is done, failed, purged or timeout. */
export async function* stagesOf(id) {
  const response = await request("GET", `/api/thoughts/${id}/stages`, undefined, { accept: "application/x-ndjson" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function findings({ category, entities, events }) {
  const when = (event) =>
    new Date(event.start).toLocaleString(locale, {
      dateStyle: "medium",
      timeStyle: event.all_day ? undefined : "short",
      timeZone: event.timezone,
    });
  return [
    ...(category ? [el("a", { class: "chip", href: `/thoughts?${new URLSearchParams({ category })}` }, term(category))] : []),
    ...entities.map((entity) => el("a", { class: "chip", href: `/entities/${entity.id}` }, entity.label)),
    ...events.map((event) => el("span", { class: "chip" }, when(event))),
  ];
}

async function follow(id, progress, found, whenEmbedded) {
  const reached = { embedded: _("Searchable by meaning"), understood: _("Understood") };
  const spinner = el("span", { class: "spinner" });
  let last;
  progress.append(spinner);
  try {
    for await (const { stage, understanding } of stagesOf(id)) {
      last = stage;
      if (stage === "embedded") await whenEmbedded?.();
      if (reached[stage]) spinner.before(el("span", { class: "done" }, reached[stage]));
      if (understanding) found.replaceChildren(...findings(understanding));
    }
  } catch {
    // The thought is kept either way, and the line below says that its progress is unknown.
  }
  spinner.remove();
  if (last === "failed") progress.append(el("a", { href: "/settings/upkeep" }, _("Reading it failed. It is safe, and you can try again.")));
  else if (last !== "done") progress.append(el("span", {}, _("It is read in the background.")));
}

// One stream at a time: a browser has six connections to a server, and sending must always get one.
let following = Promise.resolve();

/** The list item of a thought that the server has just acknowledged. */
export function keptItem(thought) {
  const words = el("a", { class: "words", href: `/thoughts/${thought.id}` }, thought.text);
  const progress = el("div", { class: "meta grow", role: "status" }, el("span", { class: "done" }, _("Kept")));
  const found = el("div", { class: "row" });
  const tidy = async () => {
    const changed = await cleanUp(thought.id);
    if (changed) words.textContent = changed.text;
  };
  const showRead = async () => {
    const { text, title, file, link } = await api("GET", `/api/thoughts/${thought.id}`);
    const problem = link?.problem ?? file?.problem;
    words.textContent = (text.trim() === link?.url && (title ?? file?.title)) || text;
    if (problem) words.after(el("p", { class: "notice warning" }, await worded([problem])));
  };
  following = following.then(() => follow(thought.id, progress, found, (thought.file || thought.link) && showRead));
  const actions = el("div", { class: "row" }, progress, el("button", { class: "small quiet", onclick: tidy }, _("Clean up")));
  return el("li", { class: "thought" }, words, actions, found);
}
