// Say that this device holds thoughts that the server refused. Only Capture can mend them.
import { account } from "./account.js";
import { ngettext } from "./i18n.js";
import { CHANNEL, entries } from "./outbox.js";

async function show() {
  const count = (await entries()).filter((entry) => entry.account === account && entry.refusal).length;
  const notice = document.getElementById("refused");
  notice.hidden = !count;
  notice.firstElementChild.textContent = ngettext(
    "%(num)s thought was refused, and is not saved. Edit or discard it.",
    "%(num)s thoughts were refused, and are not saved. Edit or discard them.",
    count,
  );
}

new BroadcastChannel(CHANNEL).onmessage = show;
show();
