import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import CertStreamClient from 'certstream';

import { eventually, startDemo } from './demo.js';

let demo;
before(async () => (demo = await startDemo({ config: '[certstream]\nlisten = "127.0.0.1:0"' })));
after(() => demo?.stop());

test("npm's certstream client works with only its URL changed", async () => {
  const url = await eventually(() => demo.log().match(/certstream is at (\S+)/)?.[1]);
  const messages = [];
  const client = new CertStreamClient((message) => messages.push(message), true);
  client.connect(url);
  try {
    await eventually(() => new Set(messages.map(({ data }) => data.source.name)).size === 2);
  } finally {
    client.ws.close();
  }
  for (const { message_type: type, data } of messages) {
    assert.equal(type, 'certificate_update');
    assert.ok(data.leaf_cert.all_domains.length > 0 && 'CN' in data.leaf_cert.subject);
    assert.ok(Math.abs(data.seen - Date.now() / 1000) < 600);
  }
});
