'use strict';

const { TemplateError } = require('./errors');
const { filters } = require('./filters');
const { tokenize } = require('./lexer');

function literal(word) {
  if (/^"[^"]*"$/.test(word)) return word.slice(1, -1);
  if (/^-?\d+$/.test(word)) return Number(word);
  throw new TemplateError(`${word} is neither a number nor a string`);
}

function expression(source) {
  const [path = '', ...words] = source.match(/"[^"]*"|\||[^\s|]+/g) ?? [];
  if (!/^\w+(\.\w+)*$/.test(path)) throw new TemplateError(`expected a name in "${source}"`);
  const steps = [];
  while (words.length > 0) {
    const [bar, name] = words.splice(0, 2);
    if (bar !== '|' || !Object.hasOwn(filters, name)) throw new TemplateError(`no such filter in "${source}"`);
    const args = [];
    while (words.length > 0 && words[0] !== '|') args.push(literal(words.shift()));
    steps.push({ name, args });
  }
  return { path: path.split('.'), steps };
}

function branches(tokens) {
  const first = sequence(tokens);
  const second = first.stop === 'else' ? sequence(tokens) : { nodes: [], stop: first.stop };
  if (second.stop !== 'end') throw new TemplateError('expected {% end %}');
  return { body: first.nodes, otherwise: second.nodes };
}

function block(source, tokens) {
  let match = /^if\s+(.+)$/s.exec(source);
  if (match) return { type: 'if', value: expression(match[1]), ...branches(tokens) };
  match = /^for\s+(\w+)\s+in\s+(.+)$/s.exec(source);
  if (match) return { type: 'for', name: match[1], value: expression(match[2]), ...branches(tokens) };
  match = /^include\s+(\w+)$/.exec(source);
  if (match) return { type: 'include', name: match[1] };
  throw new TemplateError(`unknown tag {% ${source} %}`);
}

/** Takes nodes from a stack of tokens, up to the next else or end. */
function sequence(tokens) {
  const nodes = [];
  while (tokens.length > 0) {
    const { type, value } = tokens.pop();
    if (type === 'text') nodes.push({ type, text: value });
    else if (type === 'print') nodes.push({ type, value: expression(value) });
    else if (value === 'else' || value === 'end') return { nodes, stop: value };
    else nodes.push(block(value, tokens));
  }
  return { nodes, stop: null };
}

function parse(source) {
  const { nodes, stop } = sequence(tokenize(source).reverse());
  if (stop) throw new TemplateError(`unexpected {% ${stop} %}`);
  return nodes;
}

module.exports = { parse };
