// The selected entity in words: its attributes, and its edges as a list that the keyboard can follow.
import { classes, h } from './dom.js';
import { nameOf, routeToEntity, typeMark, typeName } from './entities.js';
import { count, instant, words } from './format.js';
import { datesOf } from './graph-canvas.js';
import { hasEnded } from './graph-model.js';
import { routeTo } from './router.js';
import { badge, banner, clipped, facts, linkButton, muted, outside, section, tree } from './widgets.js';

/** @import { GraphNode, Link } from './graph-model.js' */

/** @param {GraphNode} node @param {Link} link @param {(node: GraphNode) => void} onChoose */
function edgeRow(node, link, onChoose) {
  const outward = link.source === node;
  const other = outward ? link.target : link.source;
  return h('li', { 'data-key': link.id },
    h('button', { class: classes('row', hasEnded(link) && 'ended'), 'data-row': true, onclick: () => onChoose(other) },
      typeMark(other.entity.type),
      h('span', { class: 'lines' },
        h('span', { class: 'line' },
          h('span', { class: 'kind' }, outward ? `${words(link.relation)} →` : `← ${words(link.relation)}`),
          clipped(nameOf(other.entity), 'name'), hasEnded(link) && badge('Ended')),
        [...link.claims.values()].map((claim) =>
          h('span', { class: 'muted', title: `Evidence: ${claim.evidence}` },
            outside(claim.source), ` · ${datesOf(claim)}`)))));
}

/** @param {GraphNode} node @param {Link[]} links @param {(node: GraphNode) => void} onChoose */
export function entityPanel(node, links, onChoose) {
  const { type, key, attributes, first_seen, last_seen } = node.entity;
  const name = nameOf(node.entity);
  return h('div', { 'data-key': node.id },
    h('header', {}, typeMark(type),
      h('div', { class: 'lines' }, h('h2', {}, outside(name)),
        muted(typeName(type), name !== key && [' ', outside(key)]))),
    h('div', { class: 'actions' },
      linkButton('graph', 'Start here', routeToEntity(node.entity)),
      linkButton('findings', 'Findings', routeTo('findings', { status: 'all', subject: key })),
      linkButton('search', 'Search', routeTo('search', { q: key }))),
    node.expanded === 'truncated' && banner('warn', 'It has more edges than are shown.'),
    section('Attributes', facts([['First seen', instant(first_seen)], ['Last seen', instant(last_seen)]]),
      Object.keys(attributes).length > 0 && tree(attributes)),
    section(count(links.length, 'edge'),
      h('ul', { class: 'rows', 'aria-label': 'Edges' }, links.map((link) => edgeRow(node, link, onChoose)))));
}

/** @param {GraphNode[]} nodes */
export const legend = (nodes) => [
  [...new Set(nodes.map(({ entity }) => entity.type))].sort()
    .map((type) => h('li', {}, typeMark(type), typeName(type))),
  h('li', {}, h('span', { class: 'sample more' }), 'Hub: more edges than shown'),
  h('li', {}, h('span', { class: 'sample ended' }), 'Ended'),
];
