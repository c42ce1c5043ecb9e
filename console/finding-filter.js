// The filter of the findings page: its form, its query, and the same test for findings that arrive live.
import { capitalised, secondsIn } from './format.js';
import { form, input, leaveField, select } from './forms.js';
import { coalesced } from './tasks.js';

/** @typedef {Partial<Record<'status' | 'kind' | 'min_score' | 'subject' | 'since', string>>} Filter */

const KINDS = [
  'certificate', 'lookalike', 'pattern', 'host_change', 'reputation', 'company_change', 'company_namesake', 'app',
  'log_misbehaviour', 'silence',
];
const SCORES = ['30', '50', '70', '90'];

/** @param {string} value */
const labelled = (value) => [value, capitalised(value)];

/** The API's parameters for a route's. @param {import('./router.js').Parameters} parameters @returns {Filter} */
export const filterOf = ({ status = 'new', kind, min_score, subject, since }) =>
  ({ status: status === 'all' ? undefined : status, kind, min_score, subject, since });

/** @param {string} since An age, or a date or a time in UTC. */
function startOf(since) {
  const seconds = secondsIn(since);
  return Number.isNaN(seconds) ? Date.parse(`${since.replace(/Z$/, '')}Z`) : Date.now() - 1000 * seconds;
}

/** @param {Filter} filter @param {Api.Finding} finding */
export const matches = ({ status, kind, min_score, subject, since }, finding) =>
  (!status || status.split(',').includes(finding.status))
  && (!kind || kind.split(',').includes(finding.kind))
  && (!min_score || finding.score >= Number(min_score))
  && (!subject || finding.subject.toLowerCase().includes(subject.toLowerCase()))
  && (!since || Date.parse(finding.first_seen) >= startOf(since));

/** @param {(filter: Filter, typing: boolean) => void} onChange */
export function filterForm(onChange) {
  const subject = input('subject', 'Filter by subject', { type: 'search' });
  const element = form({ class: 'filters', 'aria-label': 'Filter' },
    (filter) => onChange(filter, document.activeElement === subject),
    subject,
    select('status', 'Status', ['new', 'confirmed', 'dismissed', 'all'].map(labelled)),
    select('kind', 'Kind', [['', 'Any kind'], ...KINDS.map(labelled)]),
    select('min_score', 'Minimum score', [['', 'Any score'], ...SCORES.map((score) => [score, `${score} or more`])]),
    select('since', 'Period', [
      ['', 'Any time'], ['1h', 'Last hour'], ['24h', 'Last day'], ['7d', 'Last week'], ['30d', 'Last 30 days'],
    ]));
  const submit = () => element.isConnected && element.requestSubmit();
  element.onchange = ({ target }) => target !== subject && submit();
  subject.oninput = coalesced(250, submit);
  subject.onkeydown = ({ key }) => {
    if (key !== 'Enter') return true;
    submit();
    leaveField();
    return false;
  };
  return { element, subject };
}
