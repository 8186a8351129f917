// Streams an answer as plain text, and then swaps in the exchange as the server renders it.
import { fragment, request } from "./api.js";
import { el, toast } from "./dom.js";
import { _ } from "./i18n.js";

const form = document.getElementById("ask");
const exchanges = document.getElementById("exchanges");
const [send, stop] = ["send", "stop"].map((id) => document.getElementById(id));
let conversation = form.dataset.conversation;

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Offer what can be done with a conversation that now exists, and give the rest of its page. */
async function showActions() {
  const page = await fragment(`/chat/${conversation}`);
  document.getElementById("conversation-actions").replaceWith(page.getElementById("conversation-actions"));
  return page;
}

async function showSaved(live, id) {
  const saved = (await showActions()).getElementById(`exchange-${id}`);
  live.replaceWith(saved);
  saved.scrollIntoView({ block: "nearest" });
}

async function ask(message, signal) {
  const answer = el("p", { class: "words" });
  const doing = el("span", {}, _("Searching your memory…"));
  const progress = el("p", { class: "muted small" }, el("span", { class: "spinner" }), " ", doing);
  const live = el("article", { class: "stack", "aria-busy": "true" }, el("p", { class: "question words" }, message), answer, progress);
  exchanges.querySelector(".empty")?.remove();
  exchanges.append(live);
  let id;
  try {
    const response = await request("POST", "/api/chat", { message, conversation_id: conversation }, { signal });
    for await (const { event, text, exchange } of events(response)) {
      if (event === "start") {
        ({ id, conversation_id: conversation } = exchange);
        history.replaceState(null, "", `/chat/${conversation}`);
        document.getElementById("earlier")?.remove();
      }
      if (event === "text") answer.append(text);
      doing.textContent = event === "tool" ? _("Using a tool…") : _("Writing…");
      progress.scrollIntoView({ block: "nearest" });
    }
    await showSaved(live, id);
  } catch (problem) {
    if (!signal.aborted) toast(problem.message, "error");
    if (id) {
      live.ariaBusy = null;
      progress.replaceChildren(_("This answer was not finished."));
      showActions().catch(console.info);
    } else {
      live.remove();
      form.message.value ||= message; // It never reached the server, so give it back.
    }
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const message = form.message.value.trim();
  if (!message || send.hidden) return;
  const controller = new AbortController();
  stop.onclick = () => {
    controller.abort();
    form.message.focus();
  };
  [send.hidden, stop.hidden, form.message.value] = [true, false, ""];
  await ask(message, controller.signal);
  [send.hidden, stop.hidden] = [false, true];
});

form.message.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});

if (conversation) exchanges.lastElementChild?.scrollIntoView();
