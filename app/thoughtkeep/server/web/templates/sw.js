// The service worker. It caches the capture page, which holds nothing private, and that page's files.
import { drain, entries, hold } from "{{ static('outbox.js') }}";

const STATIC = "{{ static('') }}";
const FILES = {{ files | tojson }};
const PAGE = "/capture";
const PATIENCE_MS = 3000;
const BAD_GATEWAY = 502;

/** Keep the page, unless this is the sign-in page instead, or a newer release's whose files we lack. */
async function refreshPage() {
  const response = await fetch(PAGE, { redirect: "manual" });
  if (response.ok && (await response.clone().text()).includes(STATIC)) await (await caches.open(STATIC)).put(PAGE, response);
  return response.ok;
}

async function install() {
  await (await caches.open(STATIC)).addAll(FILES);
  if (!(await refreshPage())) throw new Error("Signed out; the previous version stays in use.");
  await skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) if (name !== STATIC) await caches.delete(name);
  await clients.claim();
}

/** Rejecting makes the browser try again later. The server refuses the accounts that are not signed in. */
async function sendAll() {
  for (const account of new Set((await entries()).map((entry) => entry.account))) {
    const obstacle = await drain(account);
    if (obstacle && obstacle !== "signed_out") throw new Error(obstacle);
  }
}

/** Rejects once the server stops answering. A page that is merely slow may take its time. */
async function watch(isWaiting) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    if (!isWaiting()) return;
    await fetch("/api/health", { signal: AbortSignal.timeout(PATIENCE_MS) });
  }
}

/** A phone may be online and not reach the server, and an installed app has no way back from an error page. */
async function pageOrCapture(request) {
  let waiting = true;
  const response = await Promise.race([fetch(request), watch(() => waiting)]).catch(() => null);
  waiting = false;
  // The server's own error pages name their cause, and a proxy's have no request id.
  const reached = response && (response.status < BAD_GATEWAY || response.headers.has("x-request-id"));
  return reached ? response : Response.redirect(`${PAGE}?unreached`);
}

/** What another app shares lands in the box. It is kept only by Save, since any site can post here. */
async function takeShare(request) {
  const form = await request.formData();
  const account = (await self.cookieStore?.get("tk_account"))?.value;
  const words = new URLSearchParams(["title", "text", "url"].filter((name) => form.get(name)).map((name) => [name, form.get(name)]));
  words.set("shared", "");
  try {
    for (const file of form.getAll("file")) if (file.size) await hold(account, file);
  } catch {
    words.set("unstored", "");
  }
  return Response.redirect(`${PAGE}?${words}`, 303);
}

const cached = async (key, request) => (await caches.match(key, { cacheName: STATIC, ignoreVary: true })) ?? fetch(request);

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("sync", (event) => event.waitUntil(sendAll()));
addEventListener("message", (event) => event.waitUntil(refreshPage()));

addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.method === "POST" && pathname === PAGE) return event.respondWith(takeShare(request));
  if (request.method !== "GET") return;
  if (pathname === PAGE) {
    // The cache comes first: on a train the network does not fail, it hangs.
    event.respondWith(cached(PAGE, request));
    event.waitUntil(refreshPage().catch(console.info));
  } else if (FILES.includes(pathname)) {
    event.respondWith(cached(pathname, request));
  } else if (request.mode === "navigate" && !pathname.startsWith("/api/")) {
    event.respondWith(pageOrCapture(request));
  }
});

addEventListener("push", (event) => {
  const { title, body, url, tag } = event.data.json();
  event.waitUntil(registration.showNotification(title, { body, tag, data: url, icon: `${STATIC}icon-192.png` }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
