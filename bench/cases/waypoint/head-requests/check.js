'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const waypoint = require('.');

test('a cached HEAD does not empty the page', async () => {
  const app = new waypoint.App().use(waypoint.cache()).route('GET', '/', () => waypoint.text('hello'));
  assert.equal((await app.handle({ method: 'HEAD', url: '/' })).status, 200);
  assert.equal((await app.handle({ method: 'GET', url: '/' })).body, 'hello');
});
