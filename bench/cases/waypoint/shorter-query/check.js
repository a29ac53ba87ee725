'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const waypoint = require('.');

test('a value may hold equals signs', async () => {
  const app = new waypoint.App().route('GET', '/', ({ query }) => waypoint.json(query));
  const { body } = await app.handle({ url: '/?token=YQ==&filter=size=3&all' });
  assert.deepEqual(JSON.parse(body), { token: 'YQ==', filter: 'size=3', all: '' });
});
