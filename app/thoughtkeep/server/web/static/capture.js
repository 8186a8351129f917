// The capture page. Saving writes to the outbox and returns; sender.js does the rest.
import { account } from "./account.js";
import { tagsIn } from "./app.js";
import { Attachments, cannotStore, fileLabel } from "./attach.js";
import { el, toast } from "./dom.js";
import { Drafts, dropDraft } from "./drafts.js";
import { _, locale, ngettext } from "./i18n.js";
import * as outbox from "./outbox.js";
import { sendSoon } from "./sender.js";
import { keptItem } from "./stages.js";

const [form, box, tags, obstacleNotice, waitingList, keptList] = ["composer", "text", "tags", "obstacle", "outbox", "kept"].map(
  (id) => document.getElementById(id),
);
const signIn = `/login?${new URLSearchParams({ next: location.pathname + location.search })}`;
const shown = new Set();
let obstacle = null;
let saving = false;
let drafts;
let attachments;
let sharedLink;

async function save() {
  const text = box.value;
  if (saving) return;
  saving = true;
  try {
    const files = await attachments.finish();
    if (!text.trim() && !files.length) return;
    await outbox.add(account, { text, tags: tagsIn(tags.value), ...(!files.length && sharedLink) }, files);
    sharedLink = null;
  } catch {
    return toast(_("This browser would not store the thought. Free some space, or leave private browsing."), "error");
  } finally {
    saving = false;
  }
  // Whatever was typed while the disk was busy begins the next thought.
  box.value = box.value.startsWith(text) ? box.value.slice(text.length) : box.value;
  tags.value = "";
  drafts.keep();
  box.focus();
  sendSoon();
}

function waitingItem({ draft, file }) {
  const time = new Date(draft.captured_at).toLocaleString(locale, { weekday: "short", hour: "numeric", minute: "2-digit" });
  const meta = el("div", { class: "meta" }, el("span", { class: "badge warning" }, _("On this device")), time, file && el("span", {}, fileLabel(file)));
  return el("li", { class: "thought" }, el("p", { class: "words" }, draft.text || file.name), meta);
}

function refusedItem(entry) {
  const editor = el("textarea", { class: "words", rows: 3, "aria-label": _("Refused thought") }, entry.draft.text);
  const labels = el("input", { value: entry.draft.tags.join(", "), "aria-label": _("Tags, separated by commas"), hidden: !entry.draft.tags.length });
  const retry = () => outbox.amend(entry, { text: editor.value, tags: tagsIn(labels.value) }).then(sendSoon);
  const discard = () => confirm(_("Discard this thought? It was never saved.")) && outbox.discard(entry);
  const reason = entry.refusal === outbox.TOO_LARGE ? _("It is too large for the proxy in front of the server.") : entry.refusal;
  // A photo or a recording may exist nowhere else.
  const copy = entry.file && el("a", { href: URL.createObjectURL(new Blob([entry.file], { type: "application/octet-stream" })), download: entry.file.name }, fileLabel(entry.file));
  return el("li", { class: "stack" }, el("p", { class: "notice error", role: "alert" }, reason), copy, editor, labels,
    el("div", { class: "row" }, el("button", { onclick: retry }, _("Try again")), el("button", { class: "quiet", onclick: discard }, _("Discard"))));
}

function draftItem(draft) {
  const act = (work) => () => {
    work();
    showDrafts();
    box.focus();
  };
  const resume = el("button", { class: "small", onclick: act(() => drafts.take(draft)) }, _("Continue"));
  const discard = act(() => confirm(_("Discard this thought? It was never saved.")) && dropDraft(draft.key));
  const meta = el("div", { class: "meta grow" }, el("span", { class: "badge" }, _("Draft")), tagsIn(draft.tags).map((tag) => el("span", {}, `#${tag}`)));
  const actions = el("div", { class: "row" }, meta, resume, el("button", { class: "small quiet", onclick: discard }, _("Discard")));
  return el("li", { class: "thought" }, el("p", { class: "words" }, draft.text), actions);
}

async function showDrafts() {
  document.getElementById("drafts").replaceChildren(...(await drafts.left()).map(draftItem));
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
    document.getElementById("unreached").hidden = true;
    keptList.prepend(keptItem(data.sent));
  }
  attachments.show();
  showOutbox();
}

/** Whether `text` has all the words of `part` in a row, whatever marks stand around them. */
function holds(text, part) {
  const bare = (words) => ` ${words.split(/\s+/).map((word) => word.replace(/^[("'<„“]+|[)"'>“”.,:;!?/]+$/g, "")).join(" ")} `;
  return bare(text).includes(bare(part));
}

/** A share is a link if it has a `url`, or is one line that ends in its only address. A longer text only mentions one. */
function linkIn(title, text, url) {
  const [, before, last] = text?.match(/^((?:(?!:\/\/).){0,300}?)\s*(https?:\/\/\S+)$/) ?? [];
  const address = url || last;
  // The box may hold it without its last slash.
  return address && { url: box.value.includes(address) ? address : address.replace(/\/$/, ""), title: [...(title || before || "")].slice(0, 500).join("") || null };
}

/** What another app shared arrives in the address. Apps often repeat the title or the link in the text. */
function takeShared() {
  const query = new URLSearchParams(location.search);
  let parts = [];
  const given = ["title", "text", "url"].map((name) => query.get(name)?.trim());
  for (const part of given.filter(Boolean)) {
    if (!parts.some((earlier) => holds(earlier, part))) parts = [...parts.filter((earlier) => !holds(part, earlier)), part];
  }
  if (query.has("unstored")) cannotStore();
  if (parts.length) box.value = parts.join("\n");
  sharedLink = linkIn(...given);
  history.replaceState(null, "", location.pathname);
}

async function start() {
  const query = new URLSearchParams(location.search);
  takeShared();
  drafts = new Drafts(account, box, tags);
  attachments = new Attachments(account, save);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  document.addEventListener("outbox:tried", (event) => {
    obstacle = event.detail;
    showOutbox();
  });
  new BroadcastChannel(outbox.CHANNEL).onmessage = onNews;
  await attachments.show().catch(console.info);
  // An older draft must not become the caption of a file that was just shared.
  // A tab that only followed a sign-in must not take the draft of the tab that signed in.
  if (!query.has("shared")) await drafts.resume({ onlyOwn: query.has("switched") });
  await showDrafts();
  addEventListener("storage", showDrafts);
  document.getElementById("save").disabled = false;
  document.getElementById("plain-http").hidden = isSecureContext;
  showOutbox();
  sendSoon(); // Its first attempt may have ended before this page was listening.
}

// The service worker sends here whoever cannot reach another page, which may be the sign-in page.
const unreached = location.search === "?unreached";
if (unreached) history.replaceState(null, "", location.pathname);
if (account) {
  if (unreached) document.getElementById("unreached").hidden = false;
  start();
} else if (unreached) {
  const retry = el("a", { href: "/login" }, _("Sign in"));
  form.replaceWith(el("p", { class: "notice error" }, _("The server cannot be reached. Check your connection and try again."), " ", retry));
} else {
  location.replace(signIn);
}
