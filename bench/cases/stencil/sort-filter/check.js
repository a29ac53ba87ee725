'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Engine } = require('.');

test('sorting leaves the data as it was', () => {
  const data = { scores: [3, 1, 2] };
  assert.equal(new Engine().render('{{ scores | sort | join }} {{ scores | join }}', data), '1,2,3 3,1,2');
  assert.deepEqual(data.scores, [3, 1, 2]);
});
