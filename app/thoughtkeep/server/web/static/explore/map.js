// The memory map. The server has placed each thought; this turns and draws the points.
import { el } from "../dom.js";
import { _ } from "../i18n.js";
import { choices, load, offerSearch, root, showLegend, showPanel } from "./panel.js";
import { Stage, disc, nearest, shorten } from "./stage.js";

const SIZE = 400;
const EYE_DISTANCE = 4;
const TURN_PER_PIXEL = 0.008;
// Smaller communities stay grey, since a colour must mean one thing.
const COLOURS = 9;
const GREY = "tone-9";
const NEARBY = 6;
const LABEL_LENGTH = 24;
const MOST_STRETCH = 1.6;
// Past this scale there is room for the thoughts' own words.
const CLOSE_UP = 2.2;

const distance = (one, other) => Math.hypot(...one.position.map((value, axis) => value - other.position[axis]));

class MemoryMap {
  hovered = null;
  selected = null;
  region = null;
  yaw = 0.5;
  pitch = 0.25;

  constructor({ points, communities }) {
    this.thoughts = points;
    this.solid = points[0].position.length === 3;
    this.regions = communities.slice(0, COLOURS).map((community, rank) => {
      const members = points.filter((point) => point.community_id === community.id);
      const region = { ...community, count: members.length, tone: `tone-${rank}`, anchor: densest(members) };
      for (const member of members) member.region = region;
      return region;
    });
    for (const point of points) point.tone = point.region?.tone ?? GREY;
    this.stage = new Stage(root, this);
    this.#project();
  }

  points() {
    return this.thoughts;
  }

  pick(x, y) {
    return nearest(this.thoughts, x, y);
  }

  hover(point) {
    if (point === this.hovered) return;
    this.hovered = point;
    this.stage.redraw();
  }

  drag(_point, dx, dy) {
    if (!this.solid) return false;
    this.yaw += dx * TURN_PER_PIXEL;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + dy * TURN_PER_PIXEL));
    this.#project();
    this.stage.pan(0, 0);
    return true;
  }

  select(point) {
    this.selected = point;
    this.stage.redraw();
    if (!point) return showPanel();
    const { region } = point;
    const others = this.thoughts.filter((other) => other !== point);
    const nearby = others.sort((one, other) => distance(point, one) - distance(point, other)).slice(0, NEARBY);
    showPanel(
      region && el("p", { class: "meta" }, el("a", { class: `dot ${region.tone}`, href: `/communities/${region.id}` }, region.label)),
      el("h2", { class: "words" }, point.label),
      el("a", { class: "button small", href: `/thoughts/${point.id}` }, _("Open its page")),
      nearby.length > 0 && el("h3", {}, _("Nearby")),
      choices(nearby.map((item) => ({ item })), (other) => this.go(other)),
    );
    this.stage.uncover(point);
  }

  go(point) {
    this.select(point);
    if (point) this.stage.reveal(point);
  }

  draw(context) {
    const { stage, thoughts, region } = this;
    stage.place(thoughts);
    const size = (thoughts.length > 600 ? 3.4 : 4.8) * Math.min(2, stage.scale ** 0.3);
    const lit = (point) => !region || point.region === region;
    for (const point of thoughts) {
      point.radius = size * point.nearness ** 2;
      context.globalAlpha = lit(point) ? Math.min(1, (point.region ? 0.9 : 0.3) * point.nearness ** 2) : 0.08;
      context.fillStyle = stage.colours[point.tone];
      disc(context, point);
      context.fill();
    }
    const focus = this.hovered ?? this.selected;
    if (focus) stage.ring(focus);

    const words = (point, length) => ({ text: shorten(point.label, length), left: point.left, top: point.top + point.radius + 15 });
    const name = ({ label, anchor }) => ({ text: shorten(label, LABEL_LENGTH), left: anchor.left, top: anchor.top - 14, strong: true });
    const labels = [
      ...(focus ? [{ ...words(focus, 2 * LABEL_LENGTH), strong: true }] : []),
      ...(region ? [region] : this.regions).map(name),
      ...(stage.scale > CLOSE_UP ? thoughts.filter(lit).map((point) => words(point, LABEL_LENGTH)) : []),
    ];
    stage.write(labels, (label) => label, (stage.width * stage.height) / 18000);
    return false;
  }

  #project() {
    const [yaw, pitch] = this.solid ? [this.yaw, this.pitch] : [0, 0];
    // The first axis is the longest, so it follows the longer side of the screen.
    const { width, height } = this.stage;
    const upright = !this.solid && height > width;
    const stretch = this.solid ? 1 : Math.min(MOST_STRETCH, Math.max(width / height, height / width));
    for (const point of this.thoughts) {
      const [first, second, z = 0] = point.position;
      const [x, y] = upright ? [second, first * stretch] : [first * stretch, second];
      const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
      point.nearness = EYE_DISTANCE / (EYE_DISTANCE - (depth * Math.cos(pitch) - y * Math.sin(pitch)));
      point.x = (x * Math.cos(yaw) + z * Math.sin(yaw)) * SIZE * point.nearness;
      point.y = (y * Math.cos(pitch) + depth * Math.sin(pitch)) * SIZE * point.nearness;
    }
    this.thoughts.sort((one, other) => one.nearness - other.nearness);
  }
}

/** Where a community's name goes. Its mean may lie in empty space between two of its parts. */
function densest(members) {
  const sample = members.slice(0, 80);
  const crowding = sample.map((one) => sample.reduce((sum, other) => sum + 1 / (0.1 + distance(one, other)), 0));
  return sample[crowding.indexOf(Math.max(...crowding))];
}

load(
  ({ points }) => points.length === 0,
  (data) => {
    const map = new MemoryMap(data);
    showLegend(map.regions, (region) => {
      map.region = region;
      map.select(null);
    });
    offerSearch(map.thoughts, (point) => map.go(point));
  },
);
