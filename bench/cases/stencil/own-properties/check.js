'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Engine } = require('.');

test('a loop sees the variables around it', () => {
  const source = '{% for row in rows %}{% for n in row.cells %}{{ row.name }}{{ n }}{{ unit }} {% end %}{% end %}';
  const data = { unit: 'kg', rows: [{ name: 'a', cells: [1, 2] }] };
  assert.equal(new Engine().render(source, data), 'a1kg a2kg ');
});
