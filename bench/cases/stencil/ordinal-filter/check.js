'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Engine } = require('.');

test('ordinals past a hundred', () => {
  for (const expected of ['11th', '101st', '111th', '112th', '122nd', '1013th']) {
    assert.equal(new Engine().render('{{ n | ordinal }}', { n: parseInt(expected, 10) }), expected);
  }
});
