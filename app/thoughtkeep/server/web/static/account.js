// A tab belongs to one account. When the browser is no longer signed in to that one, the tab shows nothing
// more of it. What was typed stays stored under its own account, for when that person is back.
const inCookie = () => document.cookie.match(/(?:^|; )tk_account=([\w-]+)/)?.[1] ?? "";

/** Empty on a page for visitors. The cached capture page cannot name its account, so there the cookie does. */
export const account = document.documentElement.dataset.account ?? inCookie();

let left = false;

/** Hide this tab's page for good, and go on as whoever uses the browser now. */
export function leave() {
  if (left) return;
  left = document.body.hidden = true;
  document.title = "Thoughtkeep";
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true);
  // The query stays behind, since it may hold the last person's words.
  const { pathname } = location;
  if (!inCookie()) location.replace(`/login?${new URLSearchParams({ next: pathname })}`);
  else location.replace(pathname === "/capture" ? "/capture?switched" : "/");
}

/** Whether this tab may still act. If not, it leaves. */
export function stillSignedIn() {
  if (account && account !== inCookie()) leave();
  return !left;
}

// Signing in or out ends on a new page, which tells the others. A tab that slept looks when it wakes.
const pages = new BroadcastChannel("account");
pages.onmessage = stillSignedIn;
pages.postMessage(null);
addEventListener("focus", stillSignedIn);
document.addEventListener("visibilitychange", () => document.hidden || stillSignedIn());
