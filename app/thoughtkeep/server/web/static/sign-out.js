// Signing out erases what the account had typed or attached and not saved. Its outbox stays, to be sent.
//
// Open tabs store their drafts once more as they leave. So a form with data-signs-out only sets a mark,
// and every page that loads afterwards erases, until the account is back.
import { account } from "./account.js";
import { discard, held } from "./outbox.js";

const MARK = "signed-out:";

/** Whatever is stored for an account has `:ID:` in its key. */
async function eraseDrafts(owner) {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage)) if (key.includes(`:${owner}:`)) storage.removeItem(key);
  }
  for (const entry of await held(owner)) if (entry.account === owner) await discard(entry);
}

addEventListener("submit", ({ target }) => "signsOut" in target.dataset && localStorage.setItem(MARK + account, ""));

// The account has signed in again, or its signing out failed.
localStorage.removeItem(MARK + account);
for (const key of Object.keys(localStorage)) if (key.startsWith(MARK)) eraseDrafts(key.slice(MARK.length)).catch(console.info);
