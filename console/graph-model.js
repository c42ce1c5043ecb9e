// The part of the graph that has been fetched, and where each node lies.
import { labelOf } from './entities.js';

/**
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {Api.Neighbour} entity
 * @property {number} x
 * @property {number} y
 * @property {number} [fx] Set once it has a place, which the layout then leaves alone.
 * @property {number} [fy]
 * @property {boolean} hub It has too many edges to have been followed.
 * @property {'whole' | 'truncated'} [expanded]
 */
/**
 * One relation between two nodes, with each source's claim of it.
 * @typedef {object} Link
 * @property {string} id
 * @property {GraphNode} source
 * @property {GraphNode} target
 * @property {string} relation
 * @property {Map<string, Api.Edge>} claims
 */

const LINK_LENGTH = 150;
const LAYOUT_STEPS = 150;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** @param {string[]} parts */
const idOf = (...parts) => JSON.stringify(parts);

/** A radius that keeps labels apart. @param {GraphNode} node */
const roomFor = (node) => Math.max(44, 3.5 * labelOf(node.entity).length);

/** @param {Link} link */
export const hasEnded = (link) => [...link.claims.values()].every((claim) => claim.ended_at);

export class GraphModel {
  /** @type {Map<string, GraphNode>} */
  nodes = new Map();
  /** @type {Map<string, Link>} */
  links = new Map();

  /** @param {GraphNode} node */
  linksOf(node) {
    return [...this.links.values()].filter(({ source, target }) => source === node || target === node);
  }

  /** @param {Api.Neighbourhood} neighbourhood @param {{ x: number, y: number }} origin Where new nodes start out. */
  add({ entities, edges }, origin = { x: 0, y: 0 }) {
    entities.forEach((entity, position) => {
      const id = idOf(entity.type, entity.key);
      const [radius, angle] = [20 * Math.sqrt(position), position * GOLDEN_ANGLE];
      const place = { x: origin.x + radius * Math.cos(angle), y: origin.y + radius * Math.sin(angle) };
      const node = this.nodes.get(id) ?? { id, entity, hub: false, ...place };
      this.nodes.set(id, Object.assign(node, { entity, hub: node.hub || entity.hub }));
    });
    for (const edge of edges) {
      const source = this.nodes.get(idOf(edge.from_type, edge.from_key));
      const target = this.nodes.get(idOf(edge.to_type, edge.to_key));
      if (!source || !target) continue;
      const id = idOf(source.id, edge.relation, target.id);
      const link = this.links.get(id) ?? { id, source, target, relation: edge.relation, claims: new Map() };
      link.claims.set(edge.source, edge);
      this.links.set(id, link);
    }
    this.#placeNewNodes();
  }

  /** @param {GraphNode} node @param {number} x @param {number} y */
  move(node, x, y) {
    Object.assign(node, { x, y, fx: x, fy: y });
  }

  /** The layout runs to its end before anything is drawn, so nothing moves under the pointer. */
  #placeNewNodes() {
    const nodes = [...this.nodes.values()];
    if (nodes.every((node) => node.fx !== undefined)) return;
    d3.forceSimulation(nodes)
      .force('link', d3.forceLink([...this.links.values()]).distance(LINK_LENGTH))
      .force('charge', d3.forceManyBody().strength(-650))
      .force('x', d3.forceX().strength(0.04))
      .force('y', d3.forceY().strength(0.07))
      .stop()
      .tick(LAYOUT_STEPS)
      // Only now, since nodes that collide cannot pass each other to untangle.
      .force('collide', d3.forceCollide(roomFor).iterations(2))
      .alpha(0.3)
      .tick(LAYOUT_STEPS);
    for (const node of nodes) this.move(node, node.x, node.y);
  }
}
