'use strict';

const { parseCookies } = require('./cookies');
const { parseQuery } = require('./query');

function lowerCaseNames(headers) {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

function createRequest({ method = 'GET', url, headers = {}, body = '' }) {
  const mark = url.includes('?') ? url.indexOf('?') : url.length;
  const named = lowerCaseNames(headers);
  return {
    method: method.toUpperCase(),
    url,
    path: url.slice(0, mark),
    params: {},
    query: parseQuery(url.slice(mark + 1)),
    headers: named,
    cookies: parseCookies(named.cookie ?? ''),
    body,
  };
}

module.exports = { createRequest };
