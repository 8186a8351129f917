// Reordering a project's tasks, by drag and by keyboard; and showing a new calendar address.
import { api } from "./api.js";
import { toast } from "./dom.js";
import { _ } from "./i18n.js";

const list = document.getElementById("tasks");
const rankOf = (task) => [...list.children].indexOf(task) + 1;
let saving = Promise.resolve();

/** Save the task's present place. Saves go one at a time, so that the server sees the moves in order. */
function save(task) {
  const rank = rankOf(task);
  const after = task.previousElementSibling?.dataset.id;
  saving = saving.then(async () => {
    try {
      await api("PUT", `${list.dataset.url}/${task.dataset.id}`, after ? { after_thought_id: after } : { rank: 1 });
      document.getElementById("moved").textContent = _("Moved to place %(rank)s", { rank });
    } catch (problem) {
      toast(`${problem.message} ${_("Reload the page to see the order that is saved.")}`, "error");
    }
  });
}

// These move the neighbour, since moving the task itself would take the focus and the pointer from its handle.
const moveUp = (task) => task.after(task.previousElementSibling);
const moveDown = (task) => task.before(task.nextElementSibling);

function middleOf(task) {
  const { top, height } = task.getBoundingClientRect();
  return top + height / 2;
}

list?.addEventListener("keydown", (event) => {
  const task = event.target.closest(".handle")?.parentElement;
  if (!task || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  const up = event.key === "ArrowUp";
  if (!(up ? task.previousElementSibling : task.nextElementSibling)) return;
  (up ? moveUp : moveDown)(task);
  save(task);
});

// Pointer events, since HTML's drag and drop does not work by touch.
list?.addEventListener("pointerdown", (down) => {
  const handle = down.target.closest(".handle");
  if (!handle || down.button) return;
  const task = handle.parentElement;
  const before = rankOf(task);
  handle.setPointerCapture(down.pointerId);
  task.classList.add("dragged");
  handle.onpointermove = ({ clientY }) => {
    while (task.previousElementSibling && clientY < middleOf(task.previousElementSibling)) moveUp(task);
    while (task.nextElementSibling && clientY > middleOf(task.nextElementSibling)) moveDown(task);
  };
  handle.onpointerup = handle.onpointercancel = () => {
    handle.onpointermove = handle.onpointerup = handle.onpointercancel = null;
    task.classList.remove("dragged");
    if (rankOf(task) !== before) save(task);
  };
});

document.getElementById("make-feed")?.addEventListener("api:done", ({ detail }) => {
  document.getElementById("feed-url").textContent = detail.url;
  document.getElementById("feed").hidden = document.getElementById("revoke-feed").hidden = false;
});
