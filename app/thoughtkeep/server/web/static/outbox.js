// Thoughts that this device holds until the server has them. Pages and the service worker share it.
//
// Several senders may run at once without a lock: each goes oldest first and waits for every reply,
// and the server keeps one thought for each client_id.
const SEND_TIMEOUT_MS = 20000;
const REFUSALS = [400, 409, 413, 422];
const PURGED = 410;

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

/** Every entry, oldest first: {key, account, draft, refusal?}. */
export const entries = () => transact("readonly", (store) => store.getAll());

export function add(account, fields) {
  const draft = { ...fields, client_id: randomId(), captured_at: new Date().toISOString() };
  return change((store) => store.add({ account, draft }));
}

/** Try a refused thought again with other words. It keeps its time and its place. */
export function amend({ key, account, draft }, fields) {
  return change((store) => store.put({ key, account, draft: { ...draft, ...fields, client_id: randomId() } }));
}

export const discard = (entry) => change((store) => store.delete(entry.key));

/** Apply a reply to its entry, unless another tab amended or discarded that meanwhile. */
function settle(entry, work, news) {
  return change((store) => {
    const request = store.get(entry.key);
    request.onsuccess = () => request.result?.draft.client_id === entry.draft.client_id && work(store);
    return request;
  }, news);
}

/** Send one entry. Gives null when it is dealt with, else why sending has to pause. */
async function send(entry) {
  let response, reply;
  try {
    // The address names the author, so the server can refuse it under anyone else's session.
    response = await fetch(`/capture/${entry.account}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Accept: "application/json", "Thoughtkeep-Account": entry.account },
      body: JSON.stringify(entry.draft),
      redirect: "manual",
      signal: AbortSignal.timeout(SEND_TIMEOUT_MS),
    });
  } catch {
    return "offline";
  }
  if (response.status === 401) return "signed_out";
  try {
    reply = await response.json();
  } catch {
    return "server"; // A proxy's error page, or a captive portal's 200.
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
    const next = (await entries()).find((entry) => entry.account === account && !entry.refusal);
    if (!next) return null;
    const obstacle = await send(next);
    if (obstacle) return obstacle;
  }
}
