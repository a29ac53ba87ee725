'use strict';

const { HttpError } = require('./response');

function segments(path) {
  return path.split('/').filter((segment) => segment !== '');
}

function fits(pattern, parts) {
  return (
    pattern.length === parts.length &&
    pattern.every((expected, index) => expected.startsWith(':') || expected === parts[index])
  );
}

function parameters(pattern, parts) {
  const params = {};
  pattern.forEach((expected, index) => {
    if (!expected.startsWith(':')) return;
    try {
      params[expected.slice(1)] = decodeURIComponent(parts[index]);
    } catch {
      throw new HttpError(400, 'Bad Request');
    }
  });
  return params;
}

class Router {
  #routes = [];

  add(method, pattern, handler) {
    this.#routes.push({ method, pattern: segments(pattern), handler });
  }

  /** Returns the handler and parameters of the first route that matches, or null. */
  find(method, path) {
    const parts = segments(path);
    const route = this.#routes.find((each) => each.method === method && fits(each.pattern, parts));
    return route ? { handler: route.handler, params: parameters(route.pattern, parts) } : null;
  }
}

module.exports = { Router };
