'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const waypoint = require('.');

test('parameters are decoded once', async () => {
  const app = new waypoint.App().route('GET', '/café/:name', ({ params }) => waypoint.text(params.name));
  for (const name of ['100%', 'a%41', 'é/è']) {
    assert.equal((await app.handle({ url: `/caf%C3%A9/${encodeURIComponent(name)}` })).body, name);
  }
});
