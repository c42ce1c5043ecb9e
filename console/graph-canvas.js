// Draws a GraphModel, and lets the pointer pan, zoom, drag and choose.
import { classes, render, svg } from './dom.js';
import { FAMILIES, labelOf, nameOf, typeName } from './entities.js';
import { day, words } from './format.js';
import { hasEnded } from './graph-model.js';
import { icon } from './icons.js';

/** @import { GraphModel, GraphNode, Link } from './graph-model.js' */

const RADIUS = 16;
const BEND = 34;
const MARGIN = 80;
const [SMALLEST, LARGEST, LARGEST_FIT] = [0.05, 4, 1.25];
/** With more links than this, only those of the selected node, or under the pointer, are labelled. */
const MOST_LABELS = 16;

/** @param {Api.Edge} claim */
export function datesOf({ first_seen, last_seen, ended_at }) {
  const seen = [...new Set([day(first_seen), day(last_seen)])].join(' to ');
  return `seen ${seen}${ended_at ? `, ended ${day(ended_at)}` : ''}`;
}

/** A curve between the rims of a link's nodes, and its middle. @param {Link} link @param {number} bend */
function curveOf({ source, target }, bend) {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const offset = (source.id < target.id ? bend : -bend) / (Math.hypot(dx, dy) || 1);
  const at = (/** @type {number} */ share) =>
    ({ x: source.x + dx / 2 - dy * offset * share, y: source.y + dy / 2 + dx * offset * share });
  const control = at(1);
  const rim = (/** @type {GraphNode} */ { x, y }) => {
    const scale = (RADIUS + 4) / (Math.hypot(control.x - x, control.y - y) || 1);
    return `${x + (control.x - x) * scale},${y + (control.y - y) * scale}`;
  };
  const degrees = (Math.atan(dy / (dx || 1e-9)) * 180) / Math.PI;
  return { d: `M${rim(source)}Q${control.x},${control.y} ${rim(target)}`, ...at(0.5), degrees };
}

/** @param {Link} link @param {number} bend @param {boolean} near @param {boolean} labelled */
function linkShape(link, bend, near, labelled) {
  const { d, x, y, degrees } = curveOf(link, bend);
  const claims = [...link.claims.values()].map((claim) => `\n${claim.source}: ${datesOf(claim)}`);
  const marks = classes('link', near && 'near', (near || labelled) && 'labelled', hasEnded(link) && 'ended');
  return svg('g', { class: marks, 'data-key': link.id },
    svg('title', {}, words(link.relation), claims),
    svg('path', { class: 'reach', d }),
    svg('path', { class: 'stroke', d, 'marker-end': 'url(#arrow)' }),
    svg('text', { transform: `translate(${x},${y}) rotate(${degrees})`, y: -4 }, words(link.relation)));
}

/** @param {GraphNode} node @param {boolean} selected @param {() => void} onclick */
function nodeShape({ id, entity, x, y, hub, expanded }, selected, onclick) {
  const more = expanded === 'truncated' || (hub && !expanded);
  return svg('g', {
    class: classes('node', FAMILIES[entity.type], selected && 'selected'), transform: `translate(${x},${y})`,
    'data-key': id, onclick,
  },
  svg('title', {}, `${typeName(entity.type)} ${nameOf(entity)}${more ? '\nIt has more edges than are shown' : ''}`),
  svg('circle', { class: classes('halo', more && 'more'), r: RADIUS + 5 }),
  svg('circle', { class: 'disc', r: RADIUS }),
  icon(entity.type, { x: -9, y: -9, width: 18, height: 18 }),
  svg('text', { y: RADIUS + 18 }, labelOf(entity)));
}

/** @param {GraphModel} model @param {(node: GraphNode) => void} onChoose */
export function graphCanvas(model, onChoose) {
  const scene = svg('g');
  const element = svg('svg', { class: 'canvas', role: 'img', 'aria-label': 'Graph; edges are listed beside it' },
    svg('marker', { id: 'arrow', viewBox: '0 0 8 8', refX: 7, refY: 4, markerWidth: 8, markerHeight: 8,
      markerUnits: 'userSpaceOnUse', orient: 'auto' }, svg('path', { d: 'M0 0L8 4L0 8z' })),
    scene);
  const canvas = d3.select(/** @type {Element} */ (element));
  /** @type {GraphNode | undefined} */
  let selected;

  function draw() {
    const pairs = Map.groupBy(model.links.values(), ({ source, target }) => [source.id, target.id].sort().join());
    render(scene,
      [...pairs.values()].map((links) => links.map((link, rank) => linkShape(
        link, BEND * (2 * rank - links.length + 1), link.source === selected || link.target === selected,
        model.links.size <= MOST_LABELS))),
      [...model.nodes.values()].map((node) => nodeShape(node, node === selected, () => onChoose(node))));
  }

  const zoom = d3.zoom().scaleExtent([SMALLEST, LARGEST])
    .on('zoom', () => scene.setAttribute('transform', d3.event.transform));
  canvas.call(zoom).on('dblclick.zoom', null);
  d3.select(/** @type {Element} */ (scene)).call(d3.drag().container(scene).clickDistance(4)
    .subject(() => model.nodes.get(d3.event.sourceEvent.target.closest('.node')?.dataset.key))
    .on('drag', () => {
      model.move(d3.event.subject, d3.event.x, d3.event.y);
      draw();
    }));

  function fit() {
    const nodes = [...model.nodes.values()];
    const [left = 0, right = 0] = d3.extent(nodes, (node) => node.x);
    const [top = 0, bottom = 0] = d3.extent(nodes, (node) => node.y);
    const { width, height } = element.getBoundingClientRect();
    const scale = Math.min(LARGEST_FIT, width / (right - left + 2 * MARGIN), height / (bottom - top + 2 * MARGIN));
    canvas.call(zoom.transform, d3.zoomIdentity.translate(width / 2, height / 2).scale(Math.max(scale, SMALLEST))
      .translate(-(left + right) / 2, -(top + bottom) / 2));
  }

  return {
    element,
    fit,
    /** @param {GraphNode} node */
    show(node) {
      selected = node;
      draw();
    },
    /** Fits the view only if some of `nodes` are outside it. @param {GraphNode[]} nodes */
    reveal(nodes) {
      const { width, height } = element.getBoundingClientRect();
      const view = d3.zoomTransform(element);
      const places = nodes.map(({ x, y }) => view.apply([x, y]));
      if (places.some(([x, y]) => Math.min(x, y, width - x, height - y) < MARGIN / 2)) fit();
    },
    /** @param {number} factor */
    zoomBy: (factor) => canvas.call(zoom.scaleBy, factor),
  };
}
