// Look up: one question to one service. A route only fills the form in, since each call may spend quota.
import { post } from './client.js';
import { h, render } from './dom.js';
import { duration } from './format.js';
import { fillForm, form, input, select, submitButton } from './forms.js';
import { routeTo } from './router.js';
import { banner, emptyState, failure, linkButton, loading, outside, section, tree } from './widgets.js';

/** Each service's name, and its kinds of question if it has several. @type {Record<string, [string, ...string[]]>} */
const SERVICES = {
  rdap: ['RDAP'],
  shodan: ['Shodan', 'host', 'search', 'resolve', 'subdomains', 'account'],
  virustotal: ['VirusTotal', 'domain', 'ip', 'url', 'file', 'resolutions', 'subdomains'],
  ares: ['ARES', 'company', 'register', 'name'],
  itunes: ['iTunes', 'albums', 'apps'],
  crtsh: ['crt.sh'],
  internetdb: ['InternetDB'],
};

const invitation = () => emptyState('lookup', 'Ask a service one question',
  h('p', {}, 'The query is sent to that service, and the call counts against its quota. The answer joins the graph.'));

/** @param {Api.Answer} answer */
const answerView = ({ source, kind, subject, origin, fallback, age_seconds, error, caveat, answer }) => [
  fallback && banner('warn', `${source} gave no answer`, error && [' (', outside(error), ')'],
    `. This is from ${origin}`, age_seconds !== null && `, ${duration(age_seconds)} old`, '.'),
  caveat && banner('warn', outside(caveat)),
  section(`${source} · ${kind}`, h('div', { class: 'card' }, tree(answer))),
  linkButton('graph', 'Show in the graph', routeTo('graph', { key: subject })),
];

/** @returns {import('./router.js').Page} */
export function lookupPage() {
  const source = select('source', 'Service', Object.entries(SERVICES).map(([name, [label]]) => [name, label]));
  const kind = select('kind', 'Kind of question', [['', '']]);
  const submit = submitButton('Look up');
  const content = h('div', { class: 'scroller padded' });

  function offerKinds() {
    const [, ...kinds] = SERVICES[source.value] ?? [];
    kind.replaceChildren(h('option', { value: '' }, 'Automatic'), ...kinds.map((name) => h('option', {}, name)));
    kind.disabled = kinds.length === 0;
  }

  /** @param {Record<string, string>} question */
  async function ask(question) {
    submit.disabled = true;
    render(content, loading('Asking… A busy service can take over a minute.'));
    const answer = post('/lookups', { ...question, kind: question.kind || undefined });
    render(content, await answer.then(answerView, failure));
    submit.disabled = false;
  }

  source.onchange = offerKinds;
  const toolbar = form({ class: 'toolbar' }, ask,
    input('query', 'Domain, address, hash, company or app', { required: true }), source, kind, submit);
  return {
    element: h('div', { class: 'stack' }, toolbar, content),
    show(parameters) {
      fillForm(toolbar, parameters);
      offerKinds();
      render(content, invitation());
    },
  };
}
