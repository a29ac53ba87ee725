'use strict';

function decode(part) {
  const spaced = part.replaceAll('+', ' ');
  try {
    return decodeURIComponent(spaced);
  } catch {
    return spaced;
  }
}

/** Parses the text after the question mark. Broken escapes are kept as they came. */
function parseQuery(search) {
  const query = Object.create(null);
  for (const pair of search.split('&')) {
    if (pair === '') continue;
    let name = pair;
    let value = '';
    const equals = pair.indexOf('=');
    if (equals >= 0) {
      name = pair.slice(0, equals);
      value = pair.slice(equals + 1);
    }
    name = decode(name);
    value = decode(value);
    if (!(name in query)) {
      query[name] = value;
    } else if (Array.isArray(query[name])) {
      query[name].push(value);
    } else {
      query[name] = [query[name], value];
    }
  }
  return query;
}

module.exports = { parseQuery };
