'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Engine } = require('.');

test('loop variables survive a recursive include', () => {
  const tree =
    '{% for node in node.children %}{{ node.name }}({% include tree %}){{ loop.index }}' +
    '{% if loop.last %}.{% end %}{% end %}';
  const node = { children: [{ name: 'a', children: [{ name: 'x' }, { name: 'y' }] }, { name: 'b' }] };
  const output = new Engine({ partials: { tree } }).render('{% include tree %}', { node });
  assert.equal(output, 'a(x()1y()2.)1b()2.');
});
