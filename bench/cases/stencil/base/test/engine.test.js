'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Engine, TemplateError } = require('..');

const render = (source, data, partials) => new Engine({ partials }).render(source, data);

test('values are escaped unless raw', () => {
  assert.equal(render('{{ a.b }} {{ a.b | raw }}', { a: { b: '<i>' } }), '&lt;i&gt; <i>');
  assert.equal(render('[{{ a.b.c }}{# note #}]', {}), '[]');
});

test('if chooses a branch', () => {
  const page = new Engine().compile('{% if items %}some{% else %}none{% end %}');
  assert.deepEqual([page({ items: [0] }), page({ items: [] }), page()], ['some', 'none', 'none']);
});

test('for repeats its body', () => {
  const source = '{% for x in xs %}{{ loop.index }}{{ x }}{% if loop.last %}.{% end %}{% else %}-{% end %}';
  assert.equal(render(source, { xs: ['a', 'b'] }), '1a2b.');
  assert.equal(render(source, { xs: [] }), '-');
});

test('a partial may include itself', () => {
  const tree = '{{ node.name }}{% for node in node.children %}({% include tree %}){% end %}';
  const node = { name: 'a', children: [{ name: 'b', children: [{ name: 'c' }] }, { name: 'd' }] };
  assert.equal(render('{% include tree %}', { node }, { tree }), 'a(b(c))(d)');
});

test('mistakes are reported', () => {
  for (const source of ['{{ a', '{{ a | nope }}', '{% if a %}', '{% end %}', '{% include nope %}']) {
    assert.throws(() => render(source, {}), TemplateError);
  }
});

test('filters', () => {
  for (const [filter, value, expected] of [
    ['title', 'élan vital', 'Élan Vital'],
    ['truncate 4', 'abcdef', 'abc…'],
    ['slug', ' Crème brûlée! ', 'creme-brulee'],
    ['default "none"', 0, '0'],
    ['reverse | take 2 | join " | "', [1, 2, 3], '3 | 2'],
    ['pluck "n" | unique | sum', [{ n: 2 }, { n: 2 }, { n: 3 }], '5'],
    ['length | plural "item" "items"', ['a'], 'item'],
    ['bytes', 1536, '1.5 KiB'],
  ]) {
    assert.equal(render(`{{ value | ${filter} }}`, { value }), expected);
  }
});
