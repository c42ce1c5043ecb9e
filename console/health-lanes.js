// Each lane as its stages, from left to right, with the one that sets the pace marked.
import { classes, h } from './dom.js';
import { number, words } from './format.js';
import { muted, outside } from './widgets.js';

/** @param {boolean} pacing @param {import('./dom.js').Child[]} children */
const box = (pacing, ...children) =>
  h('div', { class: classes('stage', pacing && 'pacing') },
    pacing && h('span', { class: 'pace' }, 'Sets the pace'), children);

/** @param {Api.Lane} lane @param {Api.Stage} stage */
const stageBox = (lane, { stage, concurrency, per_second, in_flight, demand, blocked_percent }) =>
  box(stage === lane.pace_set_by,
    h('span', { class: 'line' }, h('span', {}, words(stage), concurrency > 1 && muted(` ×${concurrency}`)),
      h('strong', {}, `${number(per_second)}/s`)),
    h('span', { class: 'load', title: `It holds ${in_flight}, and its demand is ${demand}` },
      `holds ${number(in_flight)}`, blocked_percent > 0 && ` · ${blocked_percent}% blocked`));

/** @param {Api.Lane} lane @param {boolean} showHost */
function laneRow(lane, showHost) {
  const ofKind = (/** @type {Api.Stage['kind']} */ kind) =>
    lane.stages.filter((stage) => stage.kind === kind).map((stage) => stageBox(lane, stage));
  const ceiling = lane.pace_set_by === 'rate' ? [box(true, 'rate ceiling')] : [];
  // Batchers work side by side, so they share one step.
  const steps = [ofKind('producer'), ceiling, ofKind('processors'), ofKind('batcher')].filter((step) => step.length);
  const idle = ceiling.length === 0 && lane.stages.every((stage) => stage.per_second + stage.in_flight === 0);
  return h('li', { class: classes('lane', idle && 'idle'), 'data-key': `${lane.lane} ${lane.host}` },
    h('div', { class: 'lines' },
      h('span', {}, h('strong', {}, outside(lane.lane)), muted(showHost && [' on ', outside(lane.host)],
        ` · ${number(lane.per_second)}/s`)),
      muted(lane.reason)),
    h('ol', { class: 'steps' }, steps.map((boxes) => h('li', {}, boxes))));
}

/** The logs' lanes come first; the order is otherwise fixed, so that rows do not jump. @param {Api.Lane[]} lanes */
export const orderedLanes = (lanes) => lanes.toSorted((a, b) => Number(b.lane === 'ct') - Number(a.lane === 'ct'));

/** @param {Api.Lane[]} lanes @param {boolean} showHost */
export const laneList = (lanes, showHost) =>
  h('ul', { class: 'lanes', 'aria-label': 'Lanes' }, lanes.map((lane) => laneRow(lane, showHost)));
