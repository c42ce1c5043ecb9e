// One finding's whole case, with the controls to decide on it.
import { evidenceSections, summarySections } from './case-sections.js';
import { get, post } from './client.js';
import { h, render } from './dom.js';
import { findingEvents } from './events.js';
import { entityKeyOf, scoreMark, statusBadge } from './finding-marks.js';
import { capitalised, instant } from './format.js';
import { input, leaveField } from './forms.js';
import { icon } from './icons.js';
import { recall, remember } from './preferences.js';
import { navigate, routeTo } from './router.js';
import { Latest, repeat } from './tasks.js';
import { toast, toastFailure } from './toast.js';
import { age, button, failure, iconButton, keyHint, linkButton, loading, outside } from './widgets.js';

/** @type {{ decision: Api.Decision, result: Api.Status, key: string, symbol: string }[]} */
const DECISIONS = [
  { decision: 'confirm', result: 'confirmed', key: 'c', symbol: 'check' },
  { decision: 'dismiss', result: 'dismissed', key: 'd', symbol: 'close' },
  { decision: 'reopen', result: 'new', key: 'u', symbol: 'replay' },
];

/** @param {Api.Finding} finding */
function pivots(finding) {
  const key = entityKeyOf(finding);
  if (!key) return linkButton('health', 'Health', routeTo('health'));
  return [
    linkButton('graph', 'Graph', routeTo('graph', { key })),
    linkButton('search', 'Search', routeTo('search', { q: key })),
  ];
}

/** @param {Api.Finding} finding */
const heading = ({ id, score, subject, status, kind, first_seen, last_seen, decided_by, decision_reason }) => [
  scoreMark(score),
  h('div', { class: 'lines' },
    h('h2', {}, outside(subject, 'mono')),
    h('p', { class: 'muted' }, statusBadge(status),
      status !== 'new' && decided_by
        && [' by ', outside(decided_by), decision_reason && [': ', outside(decision_reason)], ' ·'],
      ` ${capitalised(kind)} #${id} · first seen ${instant(first_seen)} · last seen `, age(last_seen))),
];

/** @param {AbortSignal} signal @param {() => void} onClose */
export function caseView(signal, onClose) {
  const title = h('div', { class: 'case-title' });
  const actions = h('div', { class: 'actions' });
  const reason = input('reason', 'Reason (optional)');
  const analyst = input('by', 'Your name', { value: recall('analyst'), title: 'Recorded with each decision' });
  const body = h('div', { class: 'case-body', tabindex: -1 });
  const element = h('article', { class: 'case', 'aria-label': 'Case' },
    h('header', {}, title, h('div', { class: 'triage' }, actions, reason, analyst)), body);
  analyst.oninput = () => remember('analyst', analyst.value.trim() || null);
  reason.onkeydown = analyst.onkeydown = ({ key }) => void (key === 'Enter' && leaveField());

  const reading = new Latest(signal);
  /** @type {{ id: number, finding?: Api.Finding, whole?: Api.Case, error?: unknown } | undefined} */
  let open;
  /** Decisions go one after another, so that a quick undo cannot overtake what it undoes. */
  let deciding = Promise.resolve();

  function draw() {
    const { finding, whole, error } = open ?? {};
    element.classList.toggle('unread', !finding);
    render(title, finding && heading(finding),
      h('div', { class: 'actions' }, finding && pivots(finding), iconButton('close', 'Close the case', onClose)));
    render(actions, DECISIONS.filter(({ result }) => result !== finding?.status).map((choice) =>
      button([icon(choice.symbol), capitalised(choice.decision), keyHint(choice.key)], () => decide(choice),
        { 'data-key': choice.decision, class: choice.decision === 'confirm' ? 'button primary' : 'button' })));
    render(body, h('div', { 'data-key': open?.id },
      error ? failure(error, read) : null,
      finding && summarySections(finding),
      whole ? evidenceSections(whole) : !error && loading()));
  }

  /** @param {Partial<NonNullable<typeof open>>} news */
  function learn(news) {
    if (open) Object.assign(open, news);
    draw();
  }

  async function read() {
    if (!open) return;
    const { id } = open;
    await reading.run(async (request) => {
      const whole = await get(`/findings/${id}`, {}, request);
      learn({ finding: whole, whole, error: undefined });
    }, (error) => learn({ error }));
  }

  /** @param {typeof DECISIONS[number]} choice */
  function decide({ decision, result }) {
    const decided = open;
    if (!decided?.finding) return;
    const note = { by: analyst.value.trim() || 'console', reason: reason.value.trim() || undefined };
    reason.value = '';
    deciding = deciding.then(async () => {
      if (decided.finding?.status === result) return;
      decided.finding = await post(`/findings/${decided.id}/${decision}`, note);
      findingEvents.send(decided.finding); // The stream may be down.
      toast([result === 'new' ? 'Reopened' : capitalised(result), ' ', outside(decided.finding.subject)]);
    }).catch((error) => {
      if (decided === open) reason.value ||= note.reason ?? '';
      toastFailure(error);
    });
  }

  function pivot() {
    const key = open?.finding && entityKeyOf(open.finding);
    if (key) navigate(routeTo('graph', { key }));
  }

  findingEvents.listen((finding) => {
    if (finding.id !== open?.id) return;
    learn({ finding });
    read();
  }, signal);
  repeat(5_000, signal, read); // Services' answers and alerts' deliveries make no event.

  return {
    element,
    keys: {
      ...Object.fromEntries(DECISIONS.map((choice) => [choice.key, () => decide(choice)])),
      r: () => reason.focus(),
      p: pivot,
      Enter: () => body.focus(),
    },
    /** @param {number | undefined} id @param {Api.Finding} [known] Shown until the whole case comes. */
    show(id, known) {
      if (id === open?.id) return;
      reading.cancel();
      open = id === undefined ? undefined : { id, finding: known };
      reason.value = '';
      body.scrollTop = 0;
      draw();
      read();
    },
  };
}
