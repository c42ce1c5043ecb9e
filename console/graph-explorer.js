// One neighbourhood, as a picture with a panel beside it. Choosing a node selects and expands it.
import { get } from './client.js';
import { h, render } from './dom.js';
import { count } from './format.js';
import { graphCanvas } from './graph-canvas.js';
import { GraphModel } from './graph-model.js';
import { entityPanel, legend } from './graph-panel.js';
import { rowKeys } from './keyboard.js';
import { toastFailure } from './toast.js';
import { badge, iconButton } from './widgets.js';

/** @import { GraphNode } from './graph-model.js' */

const EDGES_PER_EXPANSION = 100;
const ZOOM_STEP = 1.3;

/**
 * Takes the place of what `container` holds.
 * @param {HTMLElement} container @param {Api.Neighbourhood} neighbourhood @param {AbortSignal} signal
 * @returns {import('./keyboard.js').Bindings}
 */
export function explore(container, neighbourhood, signal) {
  const model = new GraphModel();
  model.add(neighbourhood);
  const canvas = graphCanvas(model, choose);
  const panel = h('aside', { class: 'entity', 'aria-label': 'Selected entity' });
  const key = h('ul', { class: 'legend', 'aria-label': 'Legend' });
  const tally = h('p', { class: 'graph-tally', role: 'status' });
  const [zoomIn, zoomOut] = [ZOOM_STEP, 1 / ZOOM_STEP].map((factor) => () => canvas.zoomBy(factor));
  let [selected] = [...model.nodes.values()].sort((a, b) => a.entity.depth - b.entity.depth);

  function draw() {
    canvas.show(selected);
    render(panel, entityPanel(selected, model.linksOf(selected), choose));
    render(key, legend([...model.nodes.values()]));
    render(tally, `${count(model.nodes.size, 'entity', 'entities')}, ${count(model.links.size, 'edge')}. `,
      'Click a node to expand it. ', neighbourhood.truncated && badge('Truncated: there are more edges', 'warn'));
  }

  /** @param {GraphNode} node */
  async function expand(node) {
    const { type, key } = node.entity;
    const around = await get('/neighbours', { key, type, depth: 1, limit: EDGES_PER_EXPANSION }, signal);
    node.expanded = around.truncated ? 'truncated' : 'whole';
    model.add(around, node);
    draw();
    canvas.reveal(model.linksOf(node).flatMap(({ source, target }) => [source, target]));
  }

  /** @param {GraphNode} node */
  function choose(node) {
    selected = node;
    panel.scrollTop = 0;
    draw();
    canvas.reveal([node]);
    if (!node.expanded) expand(node).catch((error) => signal.aborted || toastFailure(error));
  }

  container.replaceChildren(h('div', { class: 'explorer', 'data-key': 'explorer' },
    h('div', { class: 'picture' }, canvas.element, tally, key,
      h('div', { class: 'zoom' }, iconButton('plus', 'Zoom in', zoomIn), iconButton('minus', 'Zoom out', zoomOut),
        iconButton('fit', 'Fit to view', canvas.fit))),
    panel));
  draw();
  canvas.fit();
  return { ...rowKeys(panel), f: canvas.fit, '+': zoomIn, '-': zoomOut };
}
