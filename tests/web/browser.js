// Drives the console in the Chromium that is on PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const TIMEOUT = 30_000;

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
    .find(existsSync);
  assert.ok(executablePath, 'chromium is not on PATH');
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--disable-gpu'];
  return chromium.launch({ executablePath, args });
}

/** A page in a profile of its own, which ends with the test. */
export async function newPage(test, browser) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(TIMEOUT);
  test.after(() => context.close());
  return context.newPage();
}

/** Fails the test if the page throws, breaks the CSP, opens a dialog or asks another origin for anything. */
export function forbidMishaps(test, page, origin) {
  const mishaps = [];
  page.on('pageerror', (error) => mishaps.push(error.stack));
  page.on('console', (entry) => /Content Security Policy|Trusted/.test(entry.text()) && mishaps.push(entry.text()));
  page.on('request', (request) => new URL(request.url()).origin === origin || mishaps.push(request.url()));
  page.on('dialog', (dialog) => {
    mishaps.push(`a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  test.after(() => assert.deepEqual(mishaps, []));
}

/** Signs in by the demo's link, waits for the stream and goes to `route`. */
export async function openConsole(test, browser, demo, route = '') {
  const page = await newPage(test, browser);
  forbidMishaps(test, page, demo.origin);
  await page.goto(demo.link);
  await connection(page, 'Live').waitFor();
  if (route) await page.goto(`${demo.origin}/${route}`);
  return page;
}

export const connection = (page, state) => page.getByRole('banner').getByText(state, { exact: true });

export const itemsOf = (page, list) => page.getByRole('list', { name: list, exact: true }).locator('> li');

export const rowsOf = (page, table) => page.getByRole('table', { name: table, exact: true }).locator('tbody tr');

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

export const link = (scope, name) => scope.getByRole('link', { name, exact: true });

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The JSON that the API gives for `path`. */
export async function read(demo, path) {
  const response = await demo.api(path);
  assert.equal(response.status, 200, path);
  return response.json();
}

export const sql = (demo, statement) => demo.weir('psql', '--', '-v', 'ON_ERROR_STOP=1', '-c', statement);
