// Files in the capture box: spoken, photographed, chosen, dropped, pasted or shared.
// Each is stored on the device at once, so it outlasts the tab, and is sent only when it is saved.
import { el, toast } from "./dom.js";
import { _, locale } from "./i18n.js";
import * as outbox from "./outbox.js";

const SLICE_MS = 2000;
// Storing a recording writes all of it, so that is done each time it has grown by this much.
const GROWTH = 1.1;

export const cannotStore = () => toast(_("This browser would not store the file. Free some space, or leave private browsing."), "error");

export function fileLabel(file) {
  const [unit, bytes] = file.size < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  return `${file.name} · ${Math.ceil(file.size / bytes).toLocaleString(locale, { style: "unit", unit })}`;
}

export class Attachments {
  #work = Promise.resolve();
  #recording = null;
  #keys = [];

  /** `save` is called when a recording is stopped. */
  constructor(account, save) {
    Object.assign(this, { account, list: document.getElementById("attached"), speak: document.getElementById("speak") });
    for (const button of document.querySelectorAll("[data-choose]")) {
      button.addEventListener("click", () => document.getElementById(button.dataset.choose).click());
    }
    for (const input of document.querySelectorAll("#composer [type=file]")) {
      input.addEventListener("change", () => {
        this.add(input.files);
        input.value = "";
      });
    }
    this.speak.addEventListener("click", () => (this.#recording ? save() : this.#record()));
    addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => this.#take(event, event.dataTransfer));
    addEventListener("paste", (event) => {
      // An office program puts a picture of the copied words beside the words.
      const isWords = ["text/plain", "text/html"].every((type) => event.clipboardData.types.includes(type));
      if (!isWords) this.#take(event, event.clipboardData);
    });
    addEventListener("beforeunload", (event) => this.#recording && event.preventDefault());
  }

  add(files) {
    for (const file of [...files]) {
      if (file.size) this.#then(() => outbox.hold(this.account, file));
      else toast(_("“%(name)s” is empty, or a folder.", { name: file.name }), "error");
    }
  }

  /** End any recording, and give the keys of the files in the box. */
  async finish() {
    await this.#recording?.stop();
    await this.#work;
    return this.#keys;
  }

  async show() {
    const held = await outbox.held(this.account);
    this.#keys = held.map((entry) => entry.key);
    const item = (entry) => {
      const label = _("Remove %(name)s", { name: entry.file.name });
      const remove = el("button", { type: "button", class: "small quiet", "aria-label": label, onclick: () => outbox.discard(entry) }, _("Remove"));
      return el("li", { class: "row" }, el("span", { class: "grow" }, fileLabel(entry.file)), !this.#recording && remove);
    };
    this.list.replaceChildren(...held.map(item));
  }

  #then(work) {
    this.#work = this.#work.then(work).then(() => this.show()).catch(cannotStore);
  }

  #take(event, { files }) {
    if (!files.length) return;
    event.preventDefault();
    this.add(files);
  }

  async #record() {
    // Plain HTTP gives a page no microphone, but the phone's own recorder still serves.
    if (!navigator.mediaDevices || !window.MediaRecorder) return document.getElementById("sound").click();
    this.speak.disabled = true;
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
    this.speak.disabled = false;
    if (!microphone) return toast(_("The microphone cannot be used. Allow it in the browser's settings for this site."), "error");
    const recorder = new MediaRecorder(microphone, { audioBitsPerSecond: 48000 });
    const slices = [];
    let key;
    let stored = 0;
    recorder.ondataavailable = ({ data }) => {
      slices.push(data);
      const { type } = slices[0];
      const file = new File(slices, `${_("Voice note")}.${type.includes("mp4") ? "m4a" : type.includes("ogg") ? "ogg" : "webm"}`, { type });
      if (file.size <= stored * (recorder.state === "inactive" ? 1 : GROWTH)) return;
      stored = file.size;
      this.#then(async () => (key = await outbox.hold(this.account, file, key)));
    };
    // It also stops by itself, when a call takes the microphone.
    const stopped = new Promise((resolve) => (recorder.onstop = resolve)).then(() => {
      for (const track of microphone.getTracks()) track.stop();
      this.#showRecording(null);
    });
    recorder.start(SLICE_MS);
    this.#showRecording({ stop: () => (recorder.stop(), stopped) });
  }

  #showRecording(recording) {
    this.#recording = recording;
    this.speak.classList.toggle("danger", Boolean(recording));
    this.speak.querySelector("span").textContent = recording ? _("Stop and keep") : _("Speak");
    this.#then(() => {});
  }
}
