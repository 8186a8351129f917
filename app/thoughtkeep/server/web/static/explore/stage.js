// A canvas that can be panned and zoomed by mouse, touch and keyboard. The graph and the map draw on it.
const MIN_SCALE = 0.03;
const MAX_SCALE = 40;
const ZOOM_STEP = 1.4;
const KEY_STEP = 60;
const TAP_SLOP = 6;
const FIT_MARGIN = 44;
const TONES = 10;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * `scene` supplies draw(context), which returns true to ask for another frame; pick(x, y), the item at a
 * point of the screen; hover(item); select(item); and points(), what "fit" brings into view. Its
 * drag(item, dx, dy) returns true to keep the stage from panning, and release(item) ends that drag.
 */
export class Stage {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the view still follows the scene, which it does until the user moves it. */
  following = true;
  #pointers = new Map();
  #held = null;
  #travelled = 0;
  #frame = 0;

  constructor(root, scene) {
    this.scene = scene;
    this.canvas = root.querySelector("canvas");
    this.panel = root.querySelector(".panel");
    this.context = this.canvas.getContext("2d");
    this.#readColours();
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#readColours());

    const on = (type, listener) => this.canvas.addEventListener(type, listener, { passive: false });
    on("pointerdown", (event) => this.#press(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#lift(event));
    on("pointercancel", (event) => this.#lift(event));
    on("pointerleave", () => this.#hover(null));
    on("keydown", (event) => this.#key(event));
    on("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
    });
    root.querySelector("[data-zoom=in]").onclick = () => this.zoom(ZOOM_STEP);
    root.querySelector("[data-zoom=out]").onclick = () => this.zoom(1 / ZOOM_STEP);
    root.querySelector("[data-zoom=fit]").onclick = () => this.follow();
  }

  /** Draw on the next frame. Nothing is drawn while nothing changes. */
  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      this.context.clearRect(0, 0, this.width, this.height);
      if (this.scene.draw(this.context)) this.redraw();
    });
  }

  /** Give each item its place on the screen, as `left` and `top`. */
  place(items) {
    if (this.following) this.#fit();
    for (const item of items) {
      item.left = this.x + item.x * this.scale;
      item.top = this.y + item.y * this.scale;
    }
  }

  follow() {
    this.following = true;
    this.redraw();
  }

  /** Bring an item to where the side panel does not cover it. */
  reveal(item) {
    const [across, down] = this.panel.offsetLeft < this.width / 4 ? [0.5, 0.28] : [0.38, 0.5];
    // Not from `left` and `top`, which are as of the last frame.
    this.pan(this.width * across - (this.x + item.x * this.scale), this.height * down - (this.y + item.y * this.scale));
  }

  uncover(item) {
    const { offsetLeft, offsetTop, offsetHeight } = this.panel;
    if (item.left > offsetLeft && item.top > offsetTop && item.top < offsetTop + offsetHeight) this.reveal(item);
  }

  pan(dx, dy) {
    this.following = false;
    this.x += dx;
    this.y += dy;
    this.redraw();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor));
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Mark an item as the chosen one. */
  ring(item) {
    Object.assign(this.context, { globalAlpha: 1, lineWidth: 1.5, strokeStyle: this.colours.ink });
    disc(this.context, item, 3);
    this.context.stroke();
  }

  /** Label at most so many items, in the order given, leaving out any label that would overlap another. */
  write(items, labelOf, most) {
    const { context, colours } = this;
    const taken = [];
    Object.assign(context, { globalAlpha: 1, textAlign: "center", lineJoin: "round", lineWidth: 5 });
    context.strokeStyle = colours.surface;
    context.fillStyle = colours.ink;
    let tried = 0;
    for (const item of items) {
      if (taken.length >= most || tried >= 3 * most) break;
      const { text, left, top, strong } = labelOf(item);
      if (left < 0 || left > this.width || top < 0 || top > this.height) continue;
      tried++;
      context.font = `${strong ? 600 : 400} 12px ${colours.font}`;
      const half = context.measureText(text).width / 2 + 4;
      const centre = Math.min(Math.max(left, half), this.width - half);
      if (taken.some(([x, y, reach]) => Math.abs(y - top) < 19 && Math.abs(x - centre) < reach + half)) continue;
      taken.push([centre, top, half]);
      context.strokeText(text, centre, top);
      context.fillText(text, centre, top);
    }
  }

  #fit() {
    const points = this.scene.points();
    const extent = (axis) => {
      const values = points.map((point) => point[axis]);
      return [Math.min(...values), Math.max(...values)];
    };
    const [[west, east], [north, south]] = [extent("x"), extent("y")];
    const room = (length) => length - 2 * Math.min(FIT_MARGIN, length / 14);
    this.scale = Math.min(room(this.width) / (east - west), room(this.height) / (south - north), 2);
    this.x = (this.width - (west + east) * this.scale) / 2;
    this.y = (this.height - (north + south) * this.scale) / 2;
  }

  #resize() {
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.redraw();
  }

  #readColours() {
    const style = getComputedStyle(this.canvas);
    const token = (name) => style.getPropertyValue(`--${name}`);
    this.colours = { ink: token("ink"), surface: token("surface"), line: token("line-strong"), font: token("sans") };
    for (let tone = 0; tone < TONES; tone++) this.colours[`tone-${tone}`] = token(`tone-${tone}`);
    this.redraw();
  }

  #hover(item) {
    this.canvas.classList.toggle("pointing", Boolean(item));
    this.scene.hover(item);
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    if (this.#pointers.size > 1) return;
    this.#held = this.scene.pick(event.offsetX, event.offsetY);
    this.#travelled = 0;
  }

  #move({ pointerId, offsetX: x, offsetY: y, shiftKey }) {
    if (!this.#pointers.has(pointerId)) return this.#hover(this.scene.pick(x, y));
    const [lastX, lastY] = this.#pointers.get(pointerId);
    const [dx, dy] = [x - lastX, y - lastY];
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    this.#pointers.set(pointerId, [x, y]);
    this.#travelled += Math.hypot(dx, dy);
    if (other) {
      const span = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
      this.#travelled = Infinity;
      this.zoom(span(x, y) / span(lastX, lastY), (x + other[0]) / 2, (y + other[1]) / 2);
      this.pan(dx / 2, dy / 2);
    } else if (this.#travelled > TAP_SLOP && (shiftKey || !this.scene.drag(this.#held, dx, dy))) {
      this.pan(dx, dy);
    }
  }

  #lift(event) {
    if (!this.#pointers.delete(event.pointerId) || this.#pointers.size) return;
    if (event.type === "pointerup" && this.#travelled <= TAP_SLOP) this.scene.select(this.#held);
    this.scene.release?.(this.#held);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [dx, dy] = ARROWS[event.key]?.map((sign) => sign * KEY_STEP) ?? [];
    if (dx !== undefined) {
      if (event.shiftKey || !this.scene.drag(null, dx, dy)) this.pan(dx, dy);
    } else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    else if (event.key === "0") this.follow();
    else return;
    event.preventDefault();
  }
}

/** The item whose edge is closest to a point of the screen, if a finger could have meant it. */
export function nearest(items, x, y, reach = 10) {
  let best = null;
  for (const item of items) {
    const gap = Math.hypot(item.left - x, item.top - y) - item.radius;
    if (gap < reach) [best, reach] = [item, gap];
  }
  return best;
}

export function disc(context, { left, top, radius }, grown = 0) {
  context.beginPath();
  context.arc(left, top, radius + grown, 0, 2 * Math.PI);
}

export function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("").trimEnd()}…` : text;
}
