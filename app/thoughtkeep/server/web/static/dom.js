// Building the page without innerHTML, so that a user's text is never read as markup.
const TOAST_MS = 4000;
const LONG_TOAST_MS = 10000;

/** el("a", {href, class: "chip", onclick}, "text", child). Null and false are left out. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

/** Show a passing message, which screen readers announce. `kind` may be "error", and `action` a button. */
export function toast(message, kind = "", action = null) {
  const node = el("p", { class: `toast ${kind}`, onclick: () => node.remove() }, message, action);
  // An open dialog covers the rest of the page, and hides it from screen readers.
  const dialog = kind && document.querySelector("dialog[open]");
  if (dialog) dialog.append(Object.assign(node, { className: "notice error", role: "alert" }));
  else document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.remove(), kind || action ? LONG_TOAST_MS : TOAST_MS);
}
