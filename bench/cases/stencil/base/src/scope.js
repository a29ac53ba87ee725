'use strict';

/** Returns a scope with some more variables, and leaves the outer one as it is. */
function extend(scope, variables) {
  return Object.create(scope, Object.getOwnPropertyDescriptors(variables));
}

module.exports = { extend };
