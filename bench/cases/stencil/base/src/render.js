'use strict';

const { escapeHtml } = require('./escape');
const { filters } = require('./filters');
const { lookup } = require('./lookup');
const { extend } = require('./scope');
const { isTruthy, toList, toText } = require('./values');

function evaluate({ path, steps }, scope) {
  let value = lookup(scope, path);
  for (const { name, args } of steps) {
    value = filters[name](value, ...args);
  }
  return value;
}

function renderPrint(node, scope) {
  const text = toText(evaluate(node.value, scope));
  return node.value.steps.at(-1)?.name === 'raw' ? text : escapeHtml(text);
}

function renderIf(node, scope, partial) {
  const branch = isTruthy(evaluate(node.value, scope)) ? node.body : node.otherwise;
  return render(branch, scope, partial);
}

function renderFor(node, scope, partial) {
  const items = toList(evaluate(node.value, scope));
  if (items.length === 0) return render(node.otherwise, scope, partial);
  let output = '';
  for (const [index, item] of items.entries()) {
    const loop = { index: index + 1, first: index === 0, last: index === items.length - 1 };
    output += render(node.body, extend(scope, { loop, [node.name]: item }), partial);
  }
  return output;
}

/** Renders parsed nodes. `partial` gives the nodes of a partial by its name. */
function render(nodes, scope, partial) {
  let output = '';
  for (const node of nodes) {
    switch (node.type) {
      case 'text':
        output += node.text;
        break;
      case 'print':
        output += renderPrint(node, scope);
        break;
      case 'if':
        output += renderIf(node, scope, partial);
        break;
      case 'for':
        output += renderFor(node, scope, partial);
        break;
      case 'include':
        output += render(partial(node.name), scope, partial);
        break;
    }
  }
  return output;
}

module.exports = { render };
