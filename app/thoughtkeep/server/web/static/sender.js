// Runs on every signed-in page: installs the service worker, and empties the outbox whenever it can.
import { account } from "./account.js";
import { drain } from "./outbox.js";

const RETRY_MS = 15000;

let queue = Promise.resolve();
let retry;

/** Send what waits, then emit "outbox:tried", whose detail is the obstacle or null. */
export function sendSoon() {
  queue = queue.then(attempt, attempt);
}

async function attempt() {
  clearTimeout(retry);
  const obstacle = await drain(account);
  document.dispatchEvent(new CustomEvent("outbox:tried", { detail: obstacle }));
  if (!obstacle) return;
  retry = setTimeout(sendSoon, RETRY_MS);
  // Background Sync is a bonus: a browser may lack it, or have it switched off.
  navigator.serviceWorker?.ready.then((worker) => worker.sync?.register("outbox")).catch(console.info);
}

navigator.serviceWorker?.register("/sw.js", { type: "module" }).catch(console.info);
// The cached capture page follows a change of language.
if (localStorage.getItem("language") !== document.documentElement.lang) navigator.serviceWorker?.controller?.postMessage("refresh");
localStorage.setItem("language", document.documentElement.lang);

addEventListener("online", sendSoon);
document.addEventListener("visibilitychange", () => document.hidden || sendSoon());
sendSoon();
