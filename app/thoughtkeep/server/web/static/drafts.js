// Unsaved texts. localStorage writes at once, so closing the tab mid-word loses nothing.
//
// Each tab writes under an id of its own, and holds a lock of that name while it is open. Drafts are never
// joined: one is in the box, and those that no open tab holds are offered beside it.
import { randomId } from "./outbox.js";

const TAGS = "tags-of-";

const read = (key) => ({ key, text: localStorage.getItem(key) ?? "", tags: localStorage.getItem(TAGS + key) ?? "" });

export function dropDraft(key) {
  localStorage.removeItem(key);
  localStorage.removeItem(TAGS + key);
}

/** The keys under `prefix`: this tab's own, and those that other tabs have left. */
export class DraftKeys {
  constructor(prefix) {
    this.prefix = prefix;
    this.own = this.fresh();
    navigator.locks?.request(this.own, () => new Promise(() => {}));
    // Set only between two pages of one tab, so that a duplicated tab does not inherit it.
    this.last = sessionStorage.getItem(prefix);
    sessionStorage.removeItem(prefix);
    addEventListener("pagehide", () => sessionStorage.setItem(prefix, this.own));
  }

  fresh() {
    return `${this.prefix}${Date.now()}-${randomId()}`;
  }

  /** Those that no open tab holds: this tab's last, then the newest. Plain HTTP has no locks, so there it is all others. */
  async left() {
    const held = ((await navigator.locks?.query())?.held ?? []).map((lock) => lock.name);
    // The lock of this tab's last page may outlive that page by a moment.
    const isLeft = (key) => key.startsWith(this.prefix) && key !== this.own && (key === this.last || !held.includes(key));
    const keys = Object.keys(localStorage).filter(isLeft).sort().reverse();
    return keys.sort((one, other) => (other === this.last) - (one === this.last));
  }
}

export class Drafts {
  #keys;

  constructor(account, box, tags) {
    Object.assign(this, { box, tags });
    this.#keys = new DraftKeys(`draft:${account}:`);
    box.form.addEventListener("input", () => this.keep());
    addEventListener("pagehide", () => this.keep());
    this.keep();
  }

  get isEmpty() {
    return !(this.box.value + this.tags.value).trim();
  }

  keep(key = this.#keys.own) {
    if (this.isEmpty) return dropDraft(key);
    localStorage.setItem(key, this.box.value);
    localStorage.setItem(TAGS + key, this.tags.value);
  }

  async left() {
    return (await this.#keys.left()).map(read);
  }

  /** Fill an empty box with this tab's last draft, or else with the newest that is left. */
  async resume({ onlyOwn }) {
    const left = (await this.left()).filter(({ key }) => !onlyOwn || key === this.#keys.last);
    if (this.isEmpty && left.length) this.take(left[0]);
  }

  /** Put a left draft in the box, and set aside what was there. */
  take({ key, text, tags }) {
    this.keep(this.#keys.fresh());
    [this.box.value, this.tags.value] = [text, tags];
    this.keep();
    dropDraft(key);
  }
}
