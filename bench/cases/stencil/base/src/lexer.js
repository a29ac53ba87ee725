'use strict';

const { TemplateError } = require('./errors');

const TAGS = {
  '{{': { type: 'print', close: '}}' },
  '{%': { type: 'block', close: '%}' },
  '{#': { type: 'comment', close: '#}' },
};

/** Splits a template into text, print and block tokens. */
function tokenize(source) {
  const tokens = [];
  const opening = /\{[{%#]/g;
  let position = 0;
  for (let match = opening.exec(source); match; match = opening.exec(source)) {
    const { type, close } = TAGS[match[0]];
    const end = source.indexOf(close, match.index + 2);
    if (end < 0) throw new TemplateError(`${match[0]} is never closed`);
    if (match.index > position) tokens.push({ type: 'text', value: source.slice(position, match.index) });
    if (type !== 'comment') tokens.push({ type, value: source.slice(match.index + 2, end).trim() });
    position = opening.lastIndex = end + 2;
  }
  if (position < source.length) tokens.push({ type: 'text', value: source.slice(position) });
  return tokens;
}

module.exports = { tokenize };
