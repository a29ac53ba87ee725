'use strict';

class TemplateError extends Error {
  name = 'TemplateError';
}

module.exports = { TemplateError };
