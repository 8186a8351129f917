// The graph page. Colour shows a node's type, size its importance, and opacity its confidence.
import { el } from "../dom.js";
import { _, locale, ngettext, term } from "../i18n.js";
import { Layout } from "./forces.js";
import { choices, load, offerSearch, root, showLegend, showPanel } from "./panel.js";
import { Stage, calm, disc, nearest, shorten } from "./stage.js";

const DIMMED = 0.12;
const LABEL_LENGTH = 28;
// One label for so many square pixels of the canvas.
const ROOM_FOR_A_LABEL = 9000;
const PLAIN = ["occurs_with", "related"];
const SETTLED = 0.2;
const FRAME_BUDGET_MS = 8;

const showsThoughts = root.dataset.show === "thoughts";
const percent = new Intl.NumberFormat(locale, { style: "percent" });

class Graph {
  hovered = null;
  selected = null;
  type = null;

  constructor({ nodes, links, tones }) {
    for (const node of nodes) {
      const { type } = node;
      Object.assign(node, { edges: [], tone: type ? tones[type] : "tone-9", term: type ? term(type) : _("Not sorted yet") });
    }
    const byId = new Map(nodes.map((node) => [node.id, node]));
    this.nodes = nodes;
    this.edges = links.map(({ source, target, relation }) => ({ from: byId.get(source), to: byId.get(target), relation }));
    for (const edge of this.edges) [edge.from, edge.to].forEach((node) => node.edges.push(edge));
    nodes.sort((one, other) => other.importance - one.importance || other.edges.length - one.edges.length);
    this.stage = new Stage(root, this);
    this.layout = new Layout(nodes, this.edges, Math.sqrt(this.stage.width / this.stage.height));
    while (calm.matches && this.layout.moving) this.layout.step();
  }

  points() {
    return this.nodes;
  }

  pick(x, y) {
    return nearest(this.nodes, x, y);
  }

  hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.stage.redraw();
  }

  drag(node, dx, dy) {
    if (!node) return false;
    Object.assign(node, { held: true, x: node.x + dx / this.stage.scale, y: node.y + dy / this.stage.scale });
    this.layout.stir();
    this.stage.pan(0, 0);
    return true;
  }

  release(node) {
    if (node) node.held = false;
  }

  select(node) {
    this.selected = this.toUncover = node;
    this.stage.redraw();
    if (!node) return showPanel();
    const neighbours = node.edges.map(({ from, to, relation }) => ({
      item: from === node ? to : from,
      note: !PLAIN.includes(relation) && `${from === node ? "→" : "←"} ${term(relation)}`,
    }));
    showPanel(
      el("p", { class: "meta" }, el("span", { class: `dot ${node.tone}` }, node.term)),
      el("h2", { class: "words" }, node.label),
      el("p", { class: "meta" }, describe(node).map((fact) => el("span", {}, fact))),
      el("a", { class: "button small", href: `/${root.dataset.show}/${node.id}` }, _("Open its page")),
      neighbours.length > 0 && el("h3", {}, ngettext("%(num)s connection", "%(num)s connections", neighbours.length)),
      choices(neighbours, (other) => this.go(other)),
    );
  }

  go(node) {
    this.select(node);
    if (node) this.stage.reveal(node);
  }

  draw(context) {
    const { stage, layout, nodes } = this;
    const deadline = performance.now() + FRAME_BUDGET_MS;
    // At first as many steps as a frame has room for, to get past the tangle; then one, to follow a drag.
    if (layout.moving) do layout.step(); while (layout.heat > SETTLED && performance.now() < deadline);
    stage.place(nodes);
    if (this.toUncover && layout.heat < SETTLED) {
      stage.uncover(this.toUncover);
      this.toUncover = null;
    }

    const focus = this.hovered ?? this.selected;
    const near = focus && new Set([focus, ...focus.edges.flatMap(({ from, to }) => [from, to])]);
    const lit = (node) => (near ? near.has(node) : !this.type || node.term === this.type);
    this.#drawEdges(context, this.edges, stage.colours.line, focus || this.type ? 0.1 : 0.5);
    if (focus) this.#drawEdges(context, focus.edges, stage.colours[focus.tone], 0.9);

    const growth = Math.min(2.5, Math.sqrt(stage.scale));
    for (const node of nodes) {
      node.radius = (2 + (showsThoughts ? 7 : 11) * node.importance) * growth;
      context.globalAlpha = lit(node) ? 0.3 + 0.7 * node.confidence : DIMMED;
      context.fillStyle = stage.colours[node.tone];
      disc(context, node);
      context.fill();
    }
    if (this.selected) stage.ring(this.selected);

    const room = (stage.width * stage.height) / ROOM_FOR_A_LABEL / (showsThoughts ? 5 : 1);
    const named = new Set([focus, ...nodes.filter(lit)].filter(Boolean));
    const labelOf = (node) => ({
      text: shorten(node.label, node === focus ? 2 * LABEL_LENGTH : LABEL_LENGTH),
      left: node.left,
      top: node.top + node.radius + 13,
      strong: node === focus,
    });
    stage.write(named, labelOf, room);
    return layout.moving;
  }

  #drawEdges(context, edges, strokeStyle, globalAlpha) {
    Object.assign(context, { strokeStyle, globalAlpha, lineWidth: 1 });
    // Many short strokes: one path of thousands of crossing lines is slow to fill.
    for (const { from, to, relation } of edges) {
      if (relation === "derived_from") context.setLineDash([4, 3]);
      context.beginPath();
      context.moveTo(from.left, from.top);
      context.lineTo(to.left, to.top);
      context.stroke();
      if (relation === "derived_from") context.setLineDash([]);
    }
  }
}

function describe({ mentions, importance, confidence }) {
  return [
    showsThoughts
      ? _("Importance %(share)s", { share: percent.format(importance) })
      : ngettext("%(num)s thought", "%(num)s thoughts", mentions),
    _("Confidence %(share)s", { share: percent.format(confidence) }),
  ];
}

function offerUnconnected(count) {
  const query = new URLSearchParams(location.search);
  query.set("unconnected", "true");
  return el("a", { class: "button small", href: `?${query}` }, _("Show %(count)s unconnected", { count }));
}

load(
  ({ nodes }) => nodes.length === 0,
  (data) => {
    const graph = new Graph(data);
    const types = new Map();
    for (const { term, tone } of graph.nodes) types.set(term, { label: term, tone, count: (types.get(term)?.count ?? 0) + 1 });
    const focus = (group) => {
      graph.type = group?.label;
      graph.select(null);
    };
    const groups = [...types.values()].sort((one, other) => other.count - one.count);
    showLegend(groups, focus, data.unconnected ? [offerUnconnected(data.unconnected)] : []);
    offerSearch(graph.nodes, (node) => graph.go(node));
    graph.select(graph.nodes.find((node) => `#${node.id}` === location.hash) ?? null);
  },
);
