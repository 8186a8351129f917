// A force-directed layout: nodes repel each other, edges pull, and the whole cools down to rest.
const REPULSION = 60;
const EDGE_LENGTH = 52;
const GRAVITY = 0.07;
const FRICTION = 0.6;
const COOLING = 0.975;
const AT_REST = 0.006;
const STIRRED = 0.15;
// Below this squared distance the push stops growing, or close nodes would fly apart.
const CLOSEST = 60;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export class Layout {
  heat = 1;

  /** Edges hold their nodes as `from` and `to`, and nodes their `edges`. `aspect` is width by height. */
  constructor(nodes, edges, aspect) {
    Object.assign(this, { nodes, edges, aspect });
    this.xs = new Float64Array(nodes.length);
    this.ys = new Float64Array(nodes.length);
    this.pushX = new Float64Array(nodes.length);
    this.pushY = new Float64Array(nodes.length);
    // A spiral, not chance, so that the same graph looks the same on every visit.
    nodes.forEach((node, index) => {
      const [distance, angle] = [14 * Math.sqrt(index + 0.5), index * GOLDEN_ANGLE];
      Object.assign(node, { x: distance * Math.cos(angle), y: distance * Math.sin(angle), vx: 0, vy: 0 });
    });
  }

  get moving() {
    return this.heat > AT_REST;
  }

  stir() {
    this.heat = Math.max(this.heat, STIRRED);
  }

  step() {
    const { heat, aspect } = this;
    this.#repel();
    for (const { from, to } of this.edges) {
      const [dx, dy] = [to.x + to.vx - from.x - from.vx, to.y + to.vy - from.y - from.vy];
      const distance = Math.hypot(dx, dy) || 1;
      const pull = (((distance - EDGE_LENGTH) / distance) * heat) / Math.min(from.edges.length, to.edges.length);
      // The end with fewer edges gives way.
      const share = from.edges.length / (from.edges.length + to.edges.length);
      to.vx -= dx * pull * share;
      to.vy -= dy * pull * share;
      from.vx += dx * pull * (1 - share);
      from.vy += dy * pull * (1 - share);
    }
    this.nodes.forEach((node, index) => {
      if (node.held) return Object.assign(node, { vx: 0, vy: 0 });
      node.vx = (node.vx + (this.pushX[index] - (node.x * GRAVITY) / aspect) * heat) * FRICTION;
      node.vy = (node.vy + (this.pushY[index] - node.y * GRAVITY * aspect) * heat) * FRICTION;
      node.x += node.vx;
      node.y += node.vy;
    });
    this.heat *= COOLING;
  }

  // Every pair, over flat arrays: at the thousand nodes that the server sends, a tree would not pay.
  #repel() {
    const { nodes, xs, ys, pushX, pushY } = this;
    nodes.forEach((node, index) => {
      xs[index] = node.x;
      ys[index] = node.y;
    });
    for (let one = 0; one < xs.length; one++) {
      const x = xs[one];
      const y = ys[one];
      let sumX = 0;
      let sumY = 0;
      for (let other = 0; other < one; other++) {
        const dx = x - xs[other];
        const dy = y - ys[other];
        const push = REPULSION / (dx * dx + dy * dy + CLOSEST);
        sumX += dx * push;
        sumY += dy * push;
        pushX[other] -= dx * push;
        pushY[other] -= dy * push;
      }
      pushX[one] = sumX;
      pushY[one] = sumY;
    }
  }
}
