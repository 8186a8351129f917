// The capture page. Saving writes to the outbox and returns; sender.js does the rest.
import { tagsIn } from "./app.js";
import { el, toast } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { _, locale, ngettext } from "./i18n.js";
import * as outbox from "./outbox.js";
import { currentAccount, sendSoon } from "./sender.js";
import { keptItem } from "./stages.js";

const account = currentAccount();
const [form, box, tags, obstacleNotice, waitingList, keptList] = ["composer", "text", "tags", "obstacle", "outbox", "kept"].map(
  (id) => document.getElementById(id),
);
const signIn = `/login?${new URLSearchParams({ next: location.pathname + location.search })}`;
const shown = new Set();
let obstacle = null;
let saving = false;

async function save(keep) {
  const text = box.value;
  if (!text.trim() || saving) return;
  saving = true;
  try {
    await outbox.add(account, { text, tags: tagsIn(tags.value) });
  } catch {
    return toast(_("This browser would not store the thought. Free some space, or leave private browsing."), "error");
  } finally {
    saving = false;
  }
  // Whatever was typed while the disk was busy begins the next thought.
  box.value = box.value.startsWith(text) ? box.value.slice(text.length) : box.value;
  tags.value = "";
  keep();
  box.focus();
  sendSoon();
}

function waitingItem({ draft }) {
  const time = new Date(draft.captured_at).toLocaleString(locale, { weekday: "short", hour: "numeric", minute: "2-digit" });
  const meta = el("div", { class: "meta" }, el("span", { class: "badge warning" }, _("On this device")), time);
  return el("li", { class: "thought" }, el("p", { class: "words" }, draft.text), meta);
}

function refusedItem(entry) {
  const editor = el("textarea", { class: "words", rows: 3, "aria-label": _("Refused thought") }, entry.draft.text);
  const labels = el("input", { value: entry.draft.tags.join(", "), "aria-label": _("Tags, separated by commas"), hidden: !entry.draft.tags.length });
  const retry = () => outbox.amend(entry, { text: editor.value, tags: tagsIn(labels.value) }).then(sendSoon);
  const discard = () => confirm(_("Discard this thought? It was never saved.")) && outbox.discard(entry);
  return el("li", { class: "stack" }, el("p", { class: "notice error", role: "alert" }, entry.refusal), editor, labels,
    el("div", { class: "row" }, el("button", { onclick: retry }, _("Try again")), el("button", { class: "quiet", onclick: discard }, _("Discard"))));
}

function explain(count) {
  const held = ngettext("%(num)s thought is safe on this device.", "%(num)s thoughts are safe on this device.", count);
  if (obstacle === "signed_out") return [held, " ", el("a", { href: signIn }, _("Sign in to send."))];
  if (obstacle === "offline") return [held, " ", _("Sending resumes when the server can be reached.")];
  return [held, " ", _("The server has a problem. Sending is tried again shortly.")];
}

/** Items that are already there stay untouched, since one of them may be being edited. */
async function showOutbox() {
  const entries = (await outbox.entries()).filter((entry) => entry.account === account).reverse();
  const ids = entries.map((entry) => `${entry.refusal ? "refused" : "waiting"}-${entry.draft.client_id}`);
  for (const item of [...waitingList.children]) if (!ids.includes(item.id)) item.remove();
  entries.forEach((entry, place) => {
    if (document.getElementById(ids[place])) return;
    const item = Object.assign(entry.refusal ? refusedItem(entry) : waitingItem(entry), { id: ids[place] });
    waitingList.insertBefore(item, waitingList.children[place] ?? null);
  });
  const waiting = entries.filter((entry) => !entry.refusal).length;
  obstacleNotice.hidden = !(obstacle && waiting);
  obstacleNotice.replaceChildren(...(obstacleNotice.hidden ? [] : explain(waiting)));
}

function onNews({ data }) {
  if (data.account === account && !shown.has(data.sent.id)) {
    shown.add(data.sent.id);
    keptList.prepend(keptItem(data.sent));
  }
  showOutbox();
}

/** What another app shared arrives in the address. */
function takeShared() {
  const query = new URLSearchParams(location.search);
  const parts = ["title", "text", "url"].map((name) => query.get(name)).filter(Boolean);
  if (!parts.length) return;
  box.value = [...new Set(parts)].join("\n");
  history.replaceState(null, "", location.pathname);
}

/** The service worker sends here whoever cannot reach another page. */
function explainDetour() {
  if (location.search !== "?unreached") return;
  toast(_("That page needs the server, which cannot be reached. You can still capture."), "error");
  history.replaceState(null, "", location.pathname);
}

function start() {
  takeShared();
  explainDetour();
  const keep = keepDraft(box, account);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(keep);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  document.addEventListener("outbox:tried", (event) => {
    obstacle = event.detail;
    showOutbox();
  });
  new BroadcastChannel(outbox.CHANNEL).onmessage = onNews;
  document.getElementById("save").disabled = false;
  document.getElementById("plain-http").hidden = isSecureContext;
  showOutbox();
  sendSoon(); // Its first attempt may have ended before this page was listening.
}

if (account) start();
else location.replace(signIn);
