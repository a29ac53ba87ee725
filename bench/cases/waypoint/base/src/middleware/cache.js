'use strict';

const SAFE = new Set(['GET', 'HEAD']);

function isShared({ method, headers }) {
  return SAFE.has(method) && !headers.cookie && !headers.authorization;
}

function copy(response) {
  return { ...response, headers: { ...response.headers } };
}

function cache({ seconds = 60, entries = 500, now = Date.now } = {}) {
  const stored = new Map();
  return async (request, next) => {
    if (!isShared(request)) return next();
    const hit = stored.get(request.url);
    if (hit && hit.until > now()) return copy(hit.response);

    const response = await next();
    stored.delete(request.url);
    if (response.status === 200 && !response.headers['set-cookie']) {
      stored.set(request.url, { response: copy(response), until: now() + seconds * 1000 });
      if (stored.size > entries) stored.delete(stored.keys().next().value);
    }
    return response;
  };
}

module.exports = { cache };
