// The evidence of a case, section by section. A section with nothing to show is left out.
import { h } from './dom.js';
import { partsOf, routeToFinding, scoreMark, statusBadge } from './finding-marks.js';
import { capitalised, instant, number, validity, words } from './format.js';
import { routeTo } from './router.js';
import { age, badge, clipped, facts, muted, outside, section, table, tree } from './widgets.js';

/** @import { Child } from './dom.js' */
/** @import { Column } from './widgets.js' */

/** @template Item @param {string} title @param {Item[] | null} items @param {(items: Item[]) => Child} content */
const sectionOf = (title, items, content) => (items?.length ? section(title, content(items)) : null);

/** @template Row @param {string} title @param {Row[] | null} rows @param {Column<Row>[]} columns */
const tableOf = (title, rows, columns) => sectionOf(title, rows, (all) => table(title, all, columns));

/** @param {string} text */
function reason(text) {
  const { wording, points } = partsOf(text);
  return h('li', {}, outside(wording), points && h('span', { class: 'points' }, points));
}

/** @param {string} q @param {string} by */
const searchLink = (q, by, className = '') => h('a', { href: routeTo('search', { q, by }) }, outside(q, className));

/** @param {Api.Sighting} sighting */
const logEntry = ({ log, index, precertificate, verified }) =>
  h('div', {}, outside(log), muted(` #${number(index)}${precertificate ? ', as a precertificate ' : ' '}`),
    verified ? badge('Verified', 'good') : badge('Not yet verified', 'warn'));

/** One issuance, with every log entry that holds it. @param {Api.Sighting[]} sightings */
function certificate(sightings) {
  const [first] = sightings;
  return h('div', { class: 'card' }, facts([
    ['Name', outside(first.name, 'mono')],
    ['Issuer', searchLink(first.issuer, 'issuer')],
    ['Valid', validity(first)],
    ['Logged in', sightings.map(logEntry)],
    ['Serial', outside(first.serial, 'mono')],
    ['TBS SHA-256', searchLink(first.tbs_sha256, 'fingerprint', 'mono')],
    ['Key SHA-256', outside(first.key_sha256, 'mono')],
  ]));
}

/** @param {Api.Case['enrichment'][number]} answer @param {number} position */
const serviceAnswer = ({ source, kind, subject, fetched_at, summary }, position) =>
  h('details', { class: 'card', open: position === 0, 'data-key': `${source} ${kind} ${subject}` },
    h('summary', {}, h('strong', {}, source), muted(words(kind)), clipped(subject, 'mono'), age(fetched_at)),
    tree(summary));

/** What the list's row already knows. @param {Api.Finding} finding */
export const summarySections = ({ reasons, changes, names }) => [
  sectionOf('Why it was flagged', reasons, (all) => h('ul', { class: 'reasons card' }, all.map(reason))),
  tableOf('Changes', changes, [
    ['About', ({ about }) => outside(about, 'mono')],
    ['What', ({ what }) => outside(what)],
    ['Before', ({ before }) => tree(before)],
    ['After', ({ after }) => tree(after)],
  ]),
  sectionOf('Names', names, (all) =>
    h('ul', { class: 'chips' }, all.map((name) => h('li', {}, searchLink(name, 'name', 'mono'))))),
];

/** @param {Api.Case} finding */
export const evidenceSections = ({ certificates, enrichment, queued, related, alerts, decisions }) => [
  sectionOf('Certificates', certificates, (all) =>
    [...Map.groupBy(all, (sighting) => sighting.tbs_sha256).values()].map(certificate)),
  sectionOf('What services say', enrichment, (all) => all.map(serviceAnswer)),
  tableOf('Still queued', queued, [
    ['Service', ({ source }) => source],
    ['Question', ({ kind, subject }) => [muted(kind), ' ', outside(subject, 'mono')]],
    ['Queued', ({ queued_at }) => age(queued_at)],
    ['Priority', ({ priority }) => priority, 'numeric'],
    ['Last error', ({ error }) => tree(error)],
  ]),
  tableOf('Related findings', related, [
    ['Finding', ({ id, kind }) => h('a', { href: routeToFinding(id) }, `${capitalised(kind)} #${id}`)],
    ['Subject', ({ subject }) => outside(subject)],
    ['Score', ({ score }) => scoreMark(score)],
    ['Status', ({ status }) => statusBadge(status)],
    ['First seen', ({ first_seen }) => age(first_seen)],
  ]),
  tableOf('Alerts', alerts, [
    ['Target', ({ target }) => target],
    ['Sent', ({ urgent }) => (urgent ? 'At once' : 'In a digest')],
    ['Raised', ({ raised_at }) => instant(raised_at)],
    ['Delivered', ({ delivered_at }) => (delivered_at ? instant(delivered_at) : badge('Not yet', 'warn'))],
  ]),
  tableOf('Decisions', decisions, [
    ['When', ({ decided_at }) => instant(decided_at), 'unbroken'],
    ['Status', ({ status }) => statusBadge(status)],
    ['By', ({ decided_by }) => outside(decided_by)],
    ['Reason', ({ reason }) => tree(reason)],
  ]),
];
