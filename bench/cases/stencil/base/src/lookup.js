'use strict';

/** Follows a dotted path. Anything missing on the way gives undefined. */
function lookup(scope, path) {
  let value = scope;
  for (const key of path) {
    if (value === undefined || value === null) return undefined;
    value = value[key];
  }
  return value;
}

module.exports = { lookup };
