// What a search found.
import { h } from './dom.js';
import { nameOf, routeToEntity, typeMark } from './entities.js';
import { routeToFinding } from './finding-marks.js';
import { count, validity } from './format.js';
import { age, badge, clipped, muted, outside, section, table } from './widgets.js';

const NAMES_SHOWN = 3;
/** Entities come first, and must leave the certificates in sight. */
const ENTITIES_SHOWN = 12;

/** @param {string[]} names */
function nameList(names) {
  const lines = names.map((name) => h('div', {}, outside(name, 'mono')));
  const rest = lines.splice(NAMES_SHOWN);
  return [lines, rest.length > 0 && h('details', {}, h('summary', {}, count(rest.length, 'more name')), rest)];
}

/** Only a certificate that made a finding is in the graph. @param {Api.Certificate} certificate */
const links = ({ finding, tbs_sha256 }) => finding !== null && h('span', { class: 'actions' },
  h('a', { href: routeToFinding(finding), 'data-row': true }, `Finding #${finding}`),
  tbs_sha256 && h('a', { href: routeToEntity({ type: 'certificate', key: tbs_sha256 }) }, 'Graph'));

/** @param {Api.Certificate[]} certificates */
export const certificateResults = (certificates) => certificates.length > 0
  && section(count(certificates.length, 'certificate'), table('Certificates', certificates, [
    ['Names', ({ names }) => nameList(names)],
    ['Issuer', ({ issuer, source }) => [outside(issuer), ' ', source === 'crtsh' && badge('From crt.sh')]],
    ['Valid', validity, 'unbroken'],
    ['TBS SHA-256', ({ tbs_sha256 }) => tbs_sha256 && clipped(tbs_sha256, 'mono hash')],
    ['First seen', ({ first_seen }) => age(first_seen)],
    ['Open', links, 'unbroken'],
  ]));

/** @param {Api.Entity} entity */
function entityCard(entity) {
  const name = nameOf(entity);
  return h('li', {}, h('a', { class: 'card', href: routeToEntity(entity), 'data-row': true },
    typeMark(entity.type), clipped(name), name !== entity.key && muted(clipped(entity.key))));
}

/** @param {Api.Entity[]} entities */
export function entityResults(entities) {
  const cards = entities.map(entityCard);
  const rest = cards.splice(ENTITIES_SHOWN);
  return cards.length > 0 && section(count(entities.length, 'entity', 'entities'),
    h('ul', { class: 'entity-cards', 'aria-label': 'Entities' }, cards),
    rest.length > 0 && h('details', { class: 'rest' },
      h('summary', {}, count(rest.length, 'more entity', 'more entities')), h('ul', { class: 'entity-cards' }, rest)));
}
