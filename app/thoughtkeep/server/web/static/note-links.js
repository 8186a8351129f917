// Finding thoughts to link to a note.
import { api } from "./api.js";
import { el, toast } from "./dom.js";
import { _ } from "./i18n.js";

const SHOWN = 6;
const form = document.getElementById("find");
const { note, space } = form.dataset;

function candidate({ id, title, passage }) {
  const link = el("button", { type: "button", class: "small", "data-api": `PUT /api/notes/${note}/links/${id}` }, _("Link it"));
  return el("li", { class: "thought" }, el("a", { class: "words", href: `/thoughts/${id}` }, title ?? passage), el("div", {}, link));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { results } = await api("POST", "/api/recall", { query: form.query.value, space, limit: SHOWN, reinforce: false });
    const others = results.filter(({ id }) => id !== note);
    document.getElementById("candidates").replaceChildren(...others.map(candidate));
    if (!others.length) toast(_("No thought matches"));
  } catch (problem) {
    toast(problem.message, "error");
  }
});
