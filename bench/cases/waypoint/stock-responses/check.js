'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const waypoint = require('.');

test('one response does not show in the next', async () => {
  const app = new waypoint.App().use(waypoint.cors(['https://a.example']));
  app.route('GET', '/broken', () => JSON.parse('{'));
  for (const url of ['/nowhere', '/broken']) {
    await app.handle({ url, headers: { origin: 'https://a.example' } });
    const { headers } = await app.handle({ url, headers: { origin: 'https://b.example' } });
    assert.equal(headers['access-control-allow-origin'], undefined);
    assert.equal(headers.vary, 'Origin');
  }
});
