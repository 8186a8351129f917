// Thoughts that this device holds until the server has them. Pages and the service worker share it.
//
// Several senders may run at once without a lock: each goes oldest first and waits for every reply,
// and the server keeps one thought for each client_id.
const SEND_TIMEOUT_MS = 20000;
const REFUSALS = [400, 409, 413, 422];
const PURGED = 410;
const SLOWEST_BYTES_A_MS = 10;
/** The refusal of a proxy, which gives no reason of its own. */
export const TOO_LARGE = "too_large";

/** Tells every tab about a change. A message holds `sent`, the thought, when one arrived. */
export const CHANNEL = "outbox";
const changes = new BroadcastChannel(CHANNEL);

let opened;

function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("thoughtkeep", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("outbox", { keyPath: "key", autoIncrement: true });
    request.onsuccess = () => {
      // Safari closes the connection of an app that has been in the background.
      request.result.onclose = () => (opened = null);
      resolve(request.result);
    };
    request.onerror = () => reject(request.error);
  });
}

/** Run `work(store)` in a transaction, and give its request's result once that is on disk. */
async function transact(mode, work) {
  const transaction = (await (opened ??= open())).transaction("outbox", mode, { durability: "strict" });
  const request = work(transaction.objectStore("outbox"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

async function change(work, news = {}) {
  await transact("readwrite", work);
  changes.postMessage(news);
}

/** Not crypto.randomUUID, which plain HTTP lacks. */
export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
}

const everything = () => transact("readonly", (store) => store.getAll());
const draftOf = (fields) => ({ ...fields, client_id: randomId(), captured_at: new Date().toISOString() });
const isHeldFor = (account) => (entry) => !entry.draft && (entry.account ?? account) === account;

/** Every entry that was saved, oldest first: {key, account, draft, file?, refusal?}. */
export const entries = async () => (await everything()).filter((entry) => entry.draft);

/** The files that lie in the box: {key, account?, file}. One that was shared while signed out has no account. */
export const held = async (account) => (await everything()).filter(isHeldFor(account));

/** Put a file in the box, in place of the one under `key`. Gives its key. */
export async function hold(account, file, key) {
  const kept = await transact("readwrite", (store) => store.put({ account, file, ...(key && { key }) }));
  changes.postMessage({});
  return kept;
}

/** Save a thought, or with `keys` one for each of those held files. The first of them gets the text. */
export function add(account, fields, keys = []) {
  return change((store) => {
    const request = store.getAll();
    request.onsuccess = () => {
      const files = request.result.filter(isHeldFor(account)).filter(({ key }) => keys.includes(key));
      files.forEach((entry, place) => store.put({ ...entry, account, draft: draftOf({ ...fields, ...(place && { text: "" }) }) }));
      if (!files.length && fields.text.trim()) store.add({ account, draft: draftOf(fields) });
    };
    return request;
  });
}

/** Try a refused thought again with other words. It keeps its time and its place. */
export function amend({ key, account, draft, file }, fields) {
  return change((store) => store.put({ key, account, file, draft: { ...draft, ...fields, client_id: randomId() } }));
}

export const discard = (entry) => change((store) => store.delete(entry.key));

/** Apply a reply to its entry, unless another tab amended or discarded that meanwhile. */
function settle(entry, work, news) {
  return change((store) => {
    const request = store.get(entry.key);
    request.onsuccess = () => request.result?.draft?.client_id === entry.draft.client_id && work(store);
    return request;
  }, news);
}

function formOf({ draft: { tags, ...fields }, file }) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...fields, tags: JSON.stringify(tags) })) form.append(name, value);
  form.append("file", file);
  return form;
}

/** Send one entry. Gives null when it is dealt with, else why sending has to pause. */
async function send(entry) {
  let response, reply;
  try {
    // It names its author, so the server can refuse it under anyone else's session.
    response = await fetch(entry.file ? "/api/files" : `/capture/${entry.account}`, {
      method: "POST",
      headers: { ...(!entry.file && { "Content-Type": "application/json" }), Accept: "application/json", "Thoughtkeep-Account": entry.account },
      body: entry.file ? formOf(entry) : JSON.stringify(entry.draft),
      redirect: "manual",
      signal: AbortSignal.timeout(SEND_TIMEOUT_MS + Math.ceil((entry.file?.size ?? 0) / SLOWEST_BYTES_A_MS)),
    });
  } catch {
    return "offline";
  }
  if (response.status === 401) return "signed_out";
  try {
    reply = await response.json();
  } catch {
    // A proxy's error page, or a captive portal's 200.
    if (response.status !== 413) return "server";
    reply = { detail: TOO_LARGE };
  }
  if (response.ok && reply.id) await settle(entry, (store) => store.delete(entry.key), { sent: reply, account: entry.account });
  else if (response.status === PURGED) await settle(entry, (store) => store.delete(entry.key));
  else if (REFUSALS.includes(response.status) && reply.detail) await settle(entry, (store) => store.put({ ...entry, refusal: reply.detail }));
  else return "server";
  return null;
}

/** Send an account's thoughts in order. Gives null, or "offline", "signed_out" or "server" if some remain. */
export async function drain(account) {
  for (;;) {
    const waiting = (await entries()).filter((entry) => entry.account === account && !entry.refusal);
    // Words go first: on a weak connection a file may take many tries.
    const next = waiting.find((entry) => !entry.file) ?? waiting[0];
    if (!next) return null;
    const obstacle = await send(next);
    if (obstacle) return obstacle;
  }
}
