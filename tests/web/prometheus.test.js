// Checks the alert rules and the dashboard with promtool, and against a real Prometheus that scrapes the demo.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { eventually, startDemo } from './demo.js';

const pathOf = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
const read = (file) => readFileSync(pathOf(file), 'utf8');
const rulesFile = pathOf('config/prometheus/rules.yml');
const dashboard = JSON.parse(read('config/grafana/weir.json'));

function promtool(promtoolArguments, input) {
  const { error, status, stdout, stderr } = spawnSync('promtool', promtoolArguments, { input, encoding: 'utf8' });
  assert.ifError(error);
  assert.equal(status, 0, stdout + stderr);
}

const matchesOf = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const grouping = /\b(?:by|on|without|ignoring)\s*\(([^)]*)\)/g;

/** Each selector of a query, as its metric's name and its matchers. */
function selectorsOf(query) {
  const keywords = ['and', 'or', 'unless', 'bool', 'offset'];
  // Strings, ranges, numbers and calls are matched only to be passed over.
  const tokens = /"[^"]*"|\[[^\]]*\]|\d[\w.]*|\w+\s*\(|([a-z_][\w:]*)(?:\{([^}]*)\})?/gi;
  return [...query.replace(grouping, '').matchAll(tokens)]
    .filter(([, name]) => name && !keywords.includes(name))
    .map(([, name, matchers = '']) => ({ name, matchers: matchers.match(/\w+[=!~]+"[^"]*"/g) ?? [] }));
}

/** A selector, and one for each value that it lists or excludes: a typo in those would not leave it empty. */
function variantsOf({ name, matchers }) {
  const parts = matchers.flatMap((matcher) => {
    const [, label, operator, value] = matcher.match(/(\w+)([=!~]+)"(.*)"/);
    if (operator.endsWith('~')) return value.split('|').map((choice) => `${label}=~"${choice}"`);
    return `${label}="${value}"`;
  });
  return [matchers.join(), ...parts].map((text) => `${name}{${text}}`);
}

const variables = { job: 'weir', instance: '.*', __rate_interval: '1m', __range: '1h' };
const expand = (query) => query.replace(/\$(\w+)/g, (_, name) => variables[name] ?? assert.fail(`unknown $${name}`));

test('promtool accepts the rules and both configs', () => {
  promtool(['check', 'rules', '--lint-fatal', rulesFile]);
  promtool(['check', 'config', pathOf('config/prometheus/prometheus.yml'), pathOf('docker/prometheus.yml')]);
});

test('the rules pass their cases', () => promtool(['test', 'rules', pathOf('config/prometheus/rules_test.yml')]));

describe('a Prometheus that scrapes the demo', () => {
  let demo, server, ended, origin, rules;
  const terminate = () => server?.kill('SIGKILL');

  async function ask(path, parameters) {
    const url = `${origin}/api/v1/${path}?${new URLSearchParams(parameters)}`;
    const { status, error, data } = await (await fetch(url, { headers: { connection: 'close' } })).json();
    assert.equal(status, 'success', `${error}: ${JSON.stringify(parameters)}`);
    return data;
  }
  const evaluate = async (query) => (await ask('query', { query })).result;
  // Looking back finds a series even if the last scrape timed out.
  const seriesOf = (selector) => evaluate(`last_over_time(${selector}[5m])`);

  /** Fails unless the query evaluates, and all that it selects, groups by or shows in its legend exists. */
  async function checkQuery(query, legend = '') {
    await evaluate(query);
    const selectors = selectorsOf(query);
    assert.ok(selectors.length > 0, `no selector in ${query}`);
    const labels = new Set(matchesOf(query, /"(\w+)", "\$1"/g)); // Those that label_replace makes.
    // ALERTS has series only while something is wrong.
    for (const selector of selectors.filter(({ name }) => name !== 'ALERTS')) {
      for (const variant of new Set(variantsOf(selector))) {
        const series = await seriesOf(variant);
        assert.ok(series.length > 0, `no series matches ${variant}`);
        for (const label of series.flatMap(({ metric }) => Object.keys(metric))) labels.add(label);
      }
    }
    const groups = matchesOf(query, grouping).flatMap((list) => list.split(/,\s*/));
    for (const label of [...groups, ...matchesOf(legend, /\{\{(\w+)\}\}/g)]) {
      assert.ok(labels.has(label), `no series has the label ${label} in ${query}`);
    }
    for (const alert of matchesOf(query, /alertname=~?"([^"]*)"/g).flatMap((list) => list.split('|'))) {
      assert.ok(rules.some(({ name }) => name === alert), `no rule is named ${alert}`);
    }
  }

  before(async () => {
    demo = await startDemo({ config: '[certstream]\nlisten = "127.0.0.1:0"' });
    const configFile = join(demo.directory, 'prometheus.yml');
    const job = { job_name: 'weir', static_configs: [{ targets: [new URL(demo.origin).host] }] };
    const global = { scrape_interval: '2s', evaluation_interval: '2s' };
    await writeFile(configFile, JSON.stringify({ global, rule_files: [rulesFile], scrape_configs: [job] }));

    const options = [`--config.file=${configFile}`, `--storage.tsdb.path=${join(demo.directory, 'tsdb')}`];
    options.push('--web.listen-address=127.0.0.1:0');
    server = spawn('prometheus', options, { stdio: ['ignore', 'ignore', 'pipe'] });
    process.once('exit', terminate);
    await once(server, 'spawn');
    ended = once(server, 'exit');
    let log = '';
    server.stderr.setEncoding('utf8').on('data', (text) => (log += text));
    await eventually(() => server.exitCode !== null || log.includes('ready to receive'));
    assert.equal(server.exitCode, null, log);
    origin = `http://${(await eventually(() => log.match(/Listening on" .*address=(\S+)\s/)))[1]}`;

    // These are the last series to appear.
    for (const selector of ['weir_ct_lag_entries', 'weir_quota_used', 'weir_jobs{source=~"alert-.*"}']) {
      await eventually(async () => (await seriesOf(selector)).length > 0);
    }
    rules = await eventually(async () => {
      const loaded = (await ask('rules')).groups.flatMap((group) => group.rules);
      return loaded.length > 0 && loaded.every(({ health }) => health !== 'unknown') && loaded;
    });
  });

  after(async () => {
    process.off('exit', terminate);
    terminate();
    await ended;
    await demo?.stop();
  });

  test('promtool finds no fault in the metrics', async () => {
    const metrics = await (await fetch(`${demo.origin}/metrics`, { headers: { connection: 'close' } })).text();
    assert.match(metrics, /^weir_certstream_clients/m);
    promtool(['check', 'metrics'], metrics);
  });

  test('each rule evaluates, on series that exist', async () => {
    for (const rule of rules) {
      assert.equal(rule.health, 'ok', `${rule.name}: ${rule.lastError}`);
      await checkQuery(rule.query);
    }
  });

  test('each alert has a severity, a summary, a runbook entry, and a case in which it fires and one not', () => {
    const runbook = read('docs/monitoring.md');
    const cases = read('config/prometheus/rules_test.yml');
    for (const { name, labels, annotations } of rules) {
      assert.match(labels.severity, /^(critical|warning)$/, name);
      assert.ok(annotations.summary, name);
      assert.equal(annotations.runbook, `docs/monitoring.md#${name.toLowerCase()}`);
      assert.ok(runbook.includes(`\n### ${name}\n`), `${name} has no runbook entry`);
      assert.ok(cases.includes(`- alertname: ${name}\n`), `${name} has no case in which it fires`);
      assert.ok(cases.includes(`- {alertname: ${name},`), `${name} has no case in which it does not fire`);
    }
  });

  test("each of the dashboard's panels and variables evaluates, on series that exist", async () => {
    for (const panel of dashboard.panels.filter(({ type }) => type !== 'row')) {
      assert.ok(panel.description && panel.fieldConfig.defaults.unit && panel.targets.length > 0, panel.title);
      for (const { expr, legendFormat } of panel.targets) await checkQuery(expand(expr), legendFormat);
    }
    for (const { query } of dashboard.templating.list.filter(({ type }) => type === 'query')) {
      const [, selector, label] = expand(query).match(/^label_values\((.*), (\w+)\)$/);
      await checkQuery(`count by (${label}) (${selector})`);
    }
  });

  test('a misspelt metric, matcher or label is caught', async () => {
    for (const query of [
      'weir_jobs > 0 and sum(rate(wier_jobs[1m]))',
      'weir_source_health{health="deceased"}',
      'weir_source_health{health=~"dead|flaping"}',
      'weir_pipeline_messages_total{outcome!="handed-back"}',
      'max by (service) (weir_jobs)',
      'weir_jobs unless on (job) ALERTS{alertname="WeirGone"}',
    ]) {
      await assert.rejects(checkQuery(query), /no (series|rule)/, query);
    }
  });
});
