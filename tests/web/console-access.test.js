// Who can use the console, and what text from outside can do in it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, test } from 'node:test';
import {
  button, connection, forbidMishaps, itemsOf, launchBrowser, newPage, openConsole, read, rowsOf, sql,
} from './browser.js';
import { eventually, startDemo } from './demo.js';

const MARKUP = /<(img|script)/;

let demo, browser;
before(async () => {
  demo = await startDemo();
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), demo?.stop()]));

const signInHeading = (page) => page.getByRole('heading', { name: 'Sign in to weir' });
const storedToken = (page) => page.evaluate(() => localStorage.getItem('weir.token'));

async function assertShownAsText(page, where) {
  await where.filter({ hasText: MARKUP }).first().waitFor();
  assert.equal(await page.locator('main :is(img, script, iframe, [onerror], a:not([href^="#/"]))').count(), 0);
}

test('the link signs in, and leaves its token in no URL or cookie', async (t) => {
  const page = await openConsole(t, browser, demo);
  assert.equal(page.url(), `${demo.origin}/`);
  assert.deepEqual(await page.context().cookies(), []);
  await page.reload();
  await connection(page, 'Live').waitFor();
  await page.goBack();
  assert.equal(page.url(), 'about:blank');
});

test('a wrong token is refused, a pasted link signs in, and signing out reaches every tab', async (t) => {
  const page = await newPage(t, browser);
  forbidMishaps(t, page, demo.origin);
  await page.goto(`${demo.origin}/#/health`);
  await page.getByText('weir console', { exact: true }).waitFor();
  const field = page.getByLabel('Or paste the link or its token');
  await field.fill('wrong');
  await field.press('Enter');
  await page.getByRole('alert').getByText('did not accept').waitFor();
  assert.equal(await storedToken(page), null);

  await field.fill(demo.link);
  await field.press('Enter');
  await page.getByRole('heading', { name: 'Lanes' }).waitFor();

  const other = await page.context().newPage();
  await other.goto(demo.origin);
  await button(other, 'Sign out').click();
  await signInHeading(page).waitFor();
  assert.equal(await storedToken(page), null);
});

test('a link works in an open tab, and a wrong one signs nobody out', async (t) => {
  const page = await newPage(t, browser);
  await page.goto(`${demo.origin}/#/search`);
  await signInHeading(page).waitFor();
  await page.goto(demo.link);
  await connection(page, 'Live').waitFor();
  assert.equal(page.url(), `${demo.origin}/#/search`);

  await page.goto(`${demo.origin}/#token=wrong`);
  await page.getByText('did not accept').waitFor();
  assert.equal(await storedToken(page), demo.token);
});

test('a token that has ceased to work leads to the sign-in page', async (t) => {
  const page = await openConsole(t, browser, demo);
  // Set in the next document: the running console would poll with it, and sign out before the reload.
  await page.addInitScript(() => localStorage.setItem('weir.token', 'outdated'));
  await page.reload();
  await page.getByRole('alert').getByText('no longer accepts').waitFor();
  assert.equal(await storedToken(page), null);
});

test('a page from another origin can neither use the API nor frame the console', async (t) => {
  const elsewhere = createServer((request, response) => response.setHeader('content-type', 'text/html').end('<body>'));
  await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    elsewhere.close();
    elsewhere.closeAllConnections();
  });
  const [finding] = await eventually(async () => {
    const { items } = await read(demo, '/findings?status=new');
    return items.length > 0 && items;
  });

  const signedIn = await openConsole(t, browser, demo);
  const page = await signedIn.context().newPage();
  await page.goto(`http://127.0.0.1:${elsewhere.address().port}/`);
  const attempt = (url, options) =>
    page.evaluate(([to, init]) => fetch(to, init).then(({ type }) => type, () => 'blocked'), [url, options]);
  const findings = `${demo.origin}/api/v1/findings`;
  assert.equal(await attempt(findings, { credentials: 'include' }), 'blocked');
  assert.equal(await attempt(findings, { headers: { Authorization: `Bearer ${demo.token}` } }), 'blocked');
  await attempt(`${findings}/${finding.id}/dismiss`, { method: 'POST', mode: 'no-cors', credentials: 'include' });
  assert.equal((await read(demo, `/findings/${finding.id}`)).status, 'new');

  const refusal = page.waitForEvent('requestfailed', (request) => request.isNavigationRequest());
  await page.setContent(`<iframe src="${demo.origin}/"></iframe>`);
  assert.equal((await refusal).failure().errorText, 'net::ERR_BLOCKED_BY_RESPONSE');
});

test('markup in a certificate stays text, in its case and in a search', async (t) => {
  const finding = await eventually(async () =>
    (await read(demo, '/findings')).items.find(({ issuer }) => MARKUP.test(issuer)));
  const page = await openConsole(t, browser, demo, `#/findings?id=${finding.id}`);
  const theCase = page.getByRole('article', { name: 'Case' });
  await assertShownAsText(page, theCase.locator('.chips li'));
  await theCase.getByRole('link', { name: finding.issuer }).click();
  await assertShownAsText(page, rowsOf(page, 'Certificates'));
});

test('markup in a banner and in a company’s name stays text', async (t) => {
  const entityWithMarkup = (key) => eventually(async () => (await read(demo, `/neighbours?key=${key}&depth=1`))
    .entities.find(({ attributes }) => MARKUP.test(JSON.stringify(attributes))));
  const [service] = await Promise.all(['192.0.2.129', '99000032'].map(entityWithMarkup));
  const page = await openConsole(t, browser, demo, `#/graph?type=service&key=${encodeURIComponent(service.key)}`);
  await assertShownAsText(page, page.getByRole('complementary').locator('dd'));
  await page.goto(`${demo.origin}/#/graph?key=99000032`);
  await assertShownAsText(page, page.getByRole('complementary').getByRole('heading'));
});

test('a bidi override is spelled out, and a very long subject widens nothing', async (t) => {
  await sql(demo, `INSERT INTO weir.findings (kind, key, subject, score, reasons)
    VALUES ('pattern', 'bidi', U&'invoice\\202Efdp' || repeat('x', 2000), 50, ARRAY[repeat('y', 2000)])`);
  const page = await openConsole(t, browser, demo, '#/findings?kind=pattern');
  await itemsOf(page, 'Findings').getByText('invoice\\u202efdp').click();
  await page.getByRole('heading', { name: 'invoice\\u202efdp' }).waitFor();
  for (const pane of await page.locator('html, .master .scroller, .case-body').all()) {
    assert.ok(await pane.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
  }
});
