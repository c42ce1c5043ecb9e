// An analyst's day in the console. The tests share one demo, and run in order: its world changes only once.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { button, connection, itemsOf, launchBrowser, link, openConsole, press, read, rowsOf, sql } from './browser.js';
import { eventually, startDemo } from './demo.js';

const LOOKALIKE = 'examp1ebank-login.test';

let demo, browser;
before(async () => {
  demo = await startDemo();
  browser = await launchBrowser();
  // The change logs this name, which so becomes a dead letter that a replay can mend.
  await sql(demo, `ALTER TABLE weir.certificates
                   ADD CONSTRAINT refuse_sso CHECK (NOT 'sso.example.com' = ANY (names)) NOT VALID`);
});
after(() => Promise.all([browser?.close(), demo?.stop()]));

const theCase = (page) => page.getByRole('article', { name: 'Case' });
const openId = (page) => Number(new URLSearchParams(page.url().split('?')[1]).get('id'));
const listedIds = (page) => itemsOf(page, 'Findings').evaluateAll((rows) => rows.map((row) => Number(row.dataset.key)));

const becomes = (id, status) => eventually(async () => {
  const finding = await read(demo, `/findings/${id}`);
  return finding.status === status && finding;
});

test('a new finding appears live, and the selection stays', async (t) => {
  const silent = await openConsole(t, browser, demo, '#/findings?kind=lookalike');
  await silent.getByRole('heading', { name: 'No findings match' }).waitFor();
  await silent.getByText(/Coverage has \d+ gap/).waitFor(); // The unreadable entry.

  const page = await openConsole(t, browser, demo);
  await itemsOf(page, 'Findings').first().click();
  const selected = openId(page);
  demo.change();
  await itemsOf(page, 'Findings').filter({ hasText: LOOKALIKE }).first().waitFor();
  assert.equal(await page.locator('li:has(> [aria-current])').getAttribute('data-key'), String(selected));
  await theCase(page).getByText(`#${selected} ·`).waitFor();

  await itemsOf(silent, 'Findings').filter({ hasText: LOOKALIKE }).waitFor();
  assert.equal(await itemsOf(silent, 'Findings').count(), 1);
});

test('triage by mouse: filter, read the case, confirm, reopen and dismiss', async (t) => {
  const page = await openConsole(t, browser, demo);
  await page.getByLabel('Kind').selectOption('lookalike');
  await page.getByLabel('Minimum score').selectOption('70');
  await eventually(async () => (await listedIds(page)).length === 1);
  await itemsOf(page, 'Findings').click();
  const id = openId(page);
  for (const evidence of ['imitates examplebank', 'Simulated Trust', 'Example Registrar']) {
    await theCase(page).getByText(evidence).first().waitFor({ state: 'attached' });
  }

  await page.getByLabel('Reason').fill('A phishing kit');
  await page.getByLabel('Your name').fill('night shift');
  await button(page, 'Confirm').click();
  const confirmed = await becomes(id, 'confirmed');
  assert.deepEqual([confirmed.decided_by, confirmed.decision_reason], ['night shift', 'A phishing kit']);
  await rowsOf(page, 'Decisions').filter({ hasText: 'A phishing kit' }).waitFor();

  await page.reload();
  assert.equal(await page.getByLabel('Kind').inputValue(), 'lookalike');
  await button(page, 'Reopen').click();
  await becomes(id, 'new');
  await button(page, 'Dismiss').click();
  const dismissed = await becomes(id, 'dismissed');
  assert.deepEqual([dismissed.decided_by, dismissed.decision_reason], ['night shift', null]);

  await page.goBack();
  await page.getByRole('heading', { name: 'Choose a finding' }).waitFor();
});

test('triage by keyboard', async (t) => {
  const page = await openConsole(t, browser, demo, '#/findings?kind=certificate');
  await itemsOf(page, 'Findings').nth(2).waitFor();
  await press(page, 'j', 'c');
  const first = openId(page);
  await press(page, 'j', 'r');
  const second = openId(page);
  await page.keyboard.type('could be ours'); // Typed letters are not shortcuts.
  await press(page, 'Enter', 'd');
  assert.equal((await becomes(first, 'confirmed')).decided_by, 'console');
  const { decisions } = await becomes(second, 'dismissed');
  assert.deepEqual(decisions.map(({ reason }) => reason), ['could be ours']);

  await press(page, 'k', 'u');
  await becomes(first, 'new');
  await press(page, '?');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  await press(page, 'Escape', 't');
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), 'dark');
  await press(page, 'g', 'd');
  await itemsOf(page, 'Groups').first().waitFor();
});

test('paging and live events together neither double nor lose a row', async (t) => {
  const insert = (from, to) => sql(demo, `INSERT INTO weir.findings (kind, key, subject, score, reasons)
    SELECT 'pattern', 'p' || n, 'p' || n || '.test', 50, '{}' FROM generate_series(${from}, ${to}) n`);
  const storedIds = async () =>
    (await read(demo, '/findings?kind=pattern&status=new&limit=1000')).items.map(({ id }) => id);
  await insert(1, 150);
  const page = await openConsole(t, browser, demo, '#/findings?kind=pattern');
  const older = button(page, 'Show older findings');
  await older.waitFor();

  // The second page is read, and held back while one of its rows is dismissed and more arrive.
  const held = new Promise((resolve) => page.route(/cursor=/, async (route) => resolve([route, await route.fetch()])));
  await older.click();
  const [route, response] = await held;
  const oldest = (await storedIds()).at(-1);
  await demo.api(`/findings/${oldest}/dismiss`, { method: 'POST' });
  await insert(151, 155);
  await itemsOf(page, 'Findings').getByText('p155.test').waitFor();
  await route.fulfill({ response });

  await page.locator(`li[data-key="${oldest}"]`).getByText('Dismissed').waitFor();
  assert.deepEqual(await listedIds(page), [...await storedIds(), oldest]);
});

test('a hidden tab drops its stream, and catches up through an outage', async (t) => {
  const page = await openConsole(t, browser, demo, '#/findings?kind=certificate');
  await itemsOf(page, 'Findings').first().waitFor();
  const [id] = await listedIds(page);
  const hide = (value) => page.evaluate((hidden) => {
    Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, value);

  await Promise.all([page.waitForEvent('requestfailed', (request) => request.url().endsWith('/events')), hide(true)]);
  await demo.api(`/findings/${id}/confirm`, { method: 'POST' });
  await page.route('**/events', (route) => route.abort());
  await hide(false);
  await connection(page, 'Disconnected').waitFor();
  await page.unroute('**/events');
  await connection(page, 'Live').waitFor();
  await page.locator(`li[data-key="${id}"]`).getByText('Confirmed').waitFor();
});

test('a case pivots to the graph, which expands by mouse and by keyboard', async (t) => {
  const service = await eventually(async () => (await read(demo, `/neighbours?key=${LOOKALIKE}`)).entities
    .find(({ attributes }) => attributes.product === 'nginx'));
  const page = await openConsole(t, browser, demo, '#/findings?status=all&kind=lookalike');
  await itemsOf(page, 'Findings').click();
  await link(theCase(page), 'Graph').click();
  const panel = page.getByRole('complementary');
  await panel.getByRole('heading', { name: LOOKALIKE }).waitFor();
  const registration = itemsOf(page, 'Edges').filter({ hasText: 'registered through' });
  assert.match(await registration.textContent(), /Example Registrar.*rdap · seen \d{4}-\d\d-\d\d/);

  const node = (label) => page.locator('.node').filter({ hasText: label });
  assert.equal(await node('nginx').count(), 0); // It is three steps away.
  await node(service.key).locator('.disc').click();
  await node('nginx').waitFor();

  const neighbour = await itemsOf(page, 'Edges').first().locator('.name').textContent();
  await press(page, 'j', 'Enter');
  await panel.getByRole('heading', { name: neighbour, exact: true }).waitFor();
  await page.goBack();
  await theCase(page).getByRole('heading', { name: LOOKALIKE }).waitFor();
});

test('a replay stores what has been mended, and keeps what fails again', async (t) => {
  const groups = async () => (await read(demo, '/dead-letters/groups')).items;
  const mendable = ({ cause }) => cause.includes('constraint');
  await eventually(async () => (await groups()).some(mendable));
  await sql(demo, 'ALTER TABLE weir.certificates DROP CONSTRAINT refuse_sso');

  const page = await openConsole(t, browser, demo, '#/dead-letters');
  await itemsOf(page, 'Groups').filter({ hasText: 'constraint' }).first().click();
  await page.locator('.payload').getByText(/^00000000 {2}00 00 /).waitFor();
  await button(page, 'Text').click();
  await page.locator('.payload').getByText('sso.example.com').waitFor();
  const groupsAtFirst = (await groups()).filter(mendable).length;
  await page.getByRole('button', { name: 'Replay the group' }).click();
  await page.getByText(/Replayed \d+ letters?: 1 stored/).waitFor();
  assert.equal((await groups()).filter(mendable).length, groupsAtFirst - 1);
  assert.equal((await read(demo, '/search?q=sso.example.com&by=name')).certificates.length, 1);

  await page.getByRole('heading', { name: 'Choose a group' }).waitFor();
  await itemsOf(page, 'Groups').filter({ hasText: 'decode' }).first().click();
  await button(page, 'Replay this letter').click();
  await page.getByText('Replayed 1 letter: 1 failed again.').waitFor();
});

test('a search leads to the finding, and asks no service until told to', async (t) => {
  const page = await openConsole(t, browser, demo);
  const lookups = [];
  page.on('request', (request) => request.url().endsWith('/lookups') && lookups.push(request.postDataJSON()));
  await press(page, '/');
  await page.keyboard.type('1ebank-log');
  await page.getByLabel('Search by').selectOption('substring');
  await button(page, 'Search').click();
  await itemsOf(page, 'Entities').getByText(LOOKALIKE, { exact: true }).waitFor();
  await rowsOf(page, 'Certificates').getByRole('link', { name: 'Finding' }).first().click();
  await theCase(page).getByRole('heading', { name: LOOKALIKE }).waitFor();

  await page.goto(`${demo.origin}/#/search?q=unheard-of.test`);
  await link(page, 'Ask a service').click();
  await page.getByRole('heading', { name: 'Ask a service one question' }).waitFor();
  await button(page, 'Look up').click();
  await page.getByRole('heading', { name: 'rdap' }).waitFor();
  assert.deepEqual(lookups, [{ source: 'rdap', query: 'unheard-of.test' }]);
});

test('a search reads on over empty pages, until it is stopped', async (t) => {
  const page = await openConsole(t, browser, demo);
  // The demo's archive is too small to give empty pages.
  let pages = 0;
  const json = { by: 'substring', text: 'ebank', certificates: [], entities: [], next: 'further' };
  await page.route('**/search?*', (route) => (++pages < 4 ? route.fulfill({ json }) : undefined));
  await page.goto(`${demo.origin}/#/search?q=ebank&by=substring`);
  await eventually(() => pages === 4);
  await Promise.all([
    page.waitForEvent('requestfailed', (request) => request.url().includes('cursor=further')),
    button(page, 'Stop').click(),
  ]);
  await button(page, 'Go on searching').waitFor();
});

test('health shows lanes, logs and quotas, and a failing log’s breaker takes orders', async (t) => {
  const page = await openConsole(t, browser, demo, '#/health');
  const lane = itemsOf(page, 'Lanes').first();
  await lane.getByText('Sets the pace').waitFor();
  assert.match(await lane.textContent(), /^ct.*producer[\d,]+\/s.*processors/);
  await rowsOf(page, 'CT logs').filter({ hasText: 'tiled1' }).getByText(/^0 to [\d,]+$/).waitFor();
  await rowsOf(page, 'Quotas and queues').filter({ hasText: 'virustotal' }).getByRole('img').first().waitFor();
  await rowsOf(page, 'Gaps in coverage').getByText('Dead letter').first().waitFor();

  await fetch(`${demo.simUrl}/control/classic1?fail_every=1`);
  const breaker = rowsOf(page, 'Breakers').first().filter({ hasText: 'classic1' });
  await breaker.getByRole('img', { name: /Closed from .*; Open from/ }).waitFor();
  await fetch(`${demo.simUrl}/control/classic1?fail_every=0`);

  const health = async () => (await read(demo, '/breakers')).items.find(({ source }) => /classic1/.test(source)).health;
  await breaker.getByRole('button', { name: 'Disable' }).click();
  await eventually(async () => (await health()) === 'disabled');
  await breaker.getByRole('button', { name: 'Enable' }).click();
  await breaker.getByRole('button', { name: 'Reset' }).click();
  await page.getByRole('status').getByText(/^Reset .*classic1/).waitFor();
  await eventually(async () => (await health()) === 'healthy');
});
