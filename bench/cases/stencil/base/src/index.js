'use strict';

const { TemplateError } = require('./errors');
const { parse } = require('./parser');
const { render } = require('./render');

class Engine {
  #sources;
  #partials = new Map();

  constructor({ partials = {} } = {}) {
    this.#sources = new Map(Object.entries(partials));
  }

  compile(source) {
    const nodes = parse(source);
    return (data = {}) => render(nodes, data, (name) => this.#partial(name));
  }

  render(source, data) {
    return this.compile(source)(data);
  }

  #partial(name) {
    if (!this.#sources.has(name)) throw new TemplateError(`no partial named ${name}`);
    if (!this.#partials.has(name)) this.#partials.set(name, parse(this.#sources.get(name)));
    return this.#partials.get(name);
  }
}

module.exports = { Engine, TemplateError };
