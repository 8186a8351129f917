// Shows what the provider's test found.
import { worded } from "./api.js";
import { el } from "./dom.js";
import { _ } from "./i18n.js";

document.getElementById("test")?.addEventListener("api:done", async ({ detail: test }) => {
  const text = test.ok ? _("It answered in %(seconds)s s.", { seconds: test.seconds.toFixed(1) }) : await worded([test.detail]);
  document.getElementById("verdict").replaceChildren(el("p", { class: test.ok ? "notice good" : "notice error" }, text));
});
