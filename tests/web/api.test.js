// Checks the API's responses against its OpenAPI document.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

import { eventually, startDemo } from './demo.js';

const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
const called = new Set();
let demo, document;

function check(pointer, value) {
  const validate = ajv.getSchema(`openapi#${pointer}`);
  assert.ok(validate(value), `${pointer}: ${ajv.errorsText(validate.errors)}`);
}

const resolve = (parameter) => document.components.parameters[parameter.$ref?.split('/').pop()] ?? parameter;

/** Calls an operation with these parameters and body, each of which the document must have. */
async function call(template, parameters = {}, body = undefined, status = 200) {
  const [[method, operation]] = Object.entries(document.paths[template]);
  const pointer = `/paths/${encodeURIComponent(template.replaceAll('/', '~1'))}/${method}`;
  const json = 'content/application~1json/schema';
  const query = new URLSearchParams();
  let path = template;
  for (const [name, value] of Object.entries(parameters)) {
    const declared = operation.parameters.map(resolve).find((parameter) => parameter.name === name);
    if (declared.in === 'path') path = path.replace(`{${name}}`, value);
    else query.set(name, value);
  }
  if (body) check(`${pointer}/requestBody/${json}`, body);
  const response = await demo.api(`${path}?${query}`, { method: method.toUpperCase(), body });
  const answer = await response.json();
  assert.equal(response.status, status, `${path}: ${answer.error}`);
  check(status === 200 ? `${pointer}/responses/200/${json}` : `/components/responses/Error/${json}`, answer);
  called.add(template);
  return answer;
}

before(async () => {
  demo = await startDemo();
  document = await (await demo.api('/openapi.json')).json();
  ajv.addSchema(document, 'openapi');
});
after(() => demo?.stop());

test('an event is a finding', async () => {
  const response = await demo.api('/events');
  assert.equal(response.headers.get('content-type'), 'text/event-stream');
  demo.change();
  let text = '';
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    const found = (text += part).match(/^event: finding\ndata: (.*"lookalike".*)\n/m);
    if (!found) continue;
    check('/components/schemas/Finding', JSON.parse(found[1]));
    return called.add('/events');
  }
  assert.fail('the stream ended');
});

test('findings, their cases and decisions', async () => {
  const filter = { kind: 'lookalike,pattern', status: 'new', min_score: 70, subject: 'login' };
  const { id } = (await call('/findings', { ...filter, since: '1h', until: '2100-01-01' })).items.at(-1);
  for (const decision of ['dismiss', 'reopen', 'confirm']) {
    await call('/findings/{id}/{decision}', { id, decision }, { reason: 'checked', by: 'analyst' });
  }
  await eventually(async () => (await call('/findings/{id}', { id })).enrichment.length > 0);
  const first = await call('/findings', { limit: 2 });
  const rest = await call('/findings', { cursor: first.next });
  for (const finding of [...first.items, ...rest.items]) await call('/findings/{id}', { id: finding.id });
  await call('/findings/{id}', { id: 999999 }, undefined, 404);
});

test('the graph, search and look-ups', async () => {
  const { next } = await call('/entities', { type: 'domain', limit: 3 });
  assert.equal((await call('/entities', { type: 'domain', limit: 3, cursor: next })).items.length, 3);
  assert.ok((await call('/neighbours', { key: 'example.com', type: 'domain', depth: 3, hub: 50, limit: 9 })).edges[0]);
  const searches = { tree: 'example.com', name: 'example.com', substring: 'exam', issuer: 'trust' };
  for (const [by, q] of Object.entries(searches)) {
    await eventually(async () => (await call('/search', { q, by })).certificates.length > 0);
  }
  assert.equal((await call('/lookups', {}, { source: 'ares', query: '99000024', kind: 'company' })).origin, 'live');
});

test('health and dead letters', async () => {
  await eventually(async () => (await call('/status')).lanes.length > 1);
  assert.ok((await call('/coverage', { since: '1d' })).missing[0]);
  await call('/breakers/{order}', { order: 'disable' }, { source: 'rdap' });
  await call('/lookups', {}, { source: 'rdap', query: 'unknown.test' }, 502);
  assert.ok((await call('/breakers')).items.some((breaker) => breaker.health === 'disabled'));
  assert.ok((await call('/breakers/history', { since: '1h' })).items.some((change) => change.disabled));

  const [{ source, stage, cause, example }] = (await call('/dead-letters/groups', { source: 'ct' })).items;
  assert.equal((await call('/dead-letters', { source, stage, cause })).items[0].id, example);
  await call('/dead-letters/{id}', { id: example });
  assert.equal((await call('/dead-letters/replay', {}, { ids: [example], source, stage, cause })).dead, 1);
});

test('every operation has been called, and needs the token', async () => {
  await call('/openapi.json');
  assert.deepEqual([...called].sort(), Object.keys(document.paths).sort());
  for (const [path, operations] of Object.entries(document.paths)) {
    const response = await fetch(`${demo.origin}/api/v1${path}`, { method: Object.keys(operations)[0].toUpperCase() });
    assert.equal(response.status, 401, path);
    check('/components/schemas/Error', await response.json());
  }
});
