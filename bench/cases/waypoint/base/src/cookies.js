'use strict';

/** Parses a Cookie header. Parts with no name or no equals sign are skipped. */
function parseCookies(header) {
  const cookies = Object.create(null);
  let start = 0;
  while (start < header.length) {
    let end = header.indexOf(';', start);
    if (end < 0) end = header.length;
    const part = header.slice(start, end);
    const equals = part.indexOf('=');
    if (equals >= 0) {
      const name = part.slice(0, equals).trim();
      let value = part.slice(equals + 1).trim();
      if (value.length >= 2 && value[0] === '"' && value[value.length - 1] === '"') {
        value = value.slice(1, -1);
      }
      if (name !== '' && cookies[name] === undefined) cookies[name] = value;
    }
    start = end + 1;
  }
  return cookies;
}

module.exports = { parseCookies };
