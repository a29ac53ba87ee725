'use strict';

const { createRequest } = require('./request');
const { HttpError, text } = require('./response');
const { Router } = require('./router');

function failure(error) {
  if (error instanceof HttpError) return text(error.message, error.status);
  return text('Internal Server Error', 500);
}

class App {
  #router = new Router();
  #middleware = [];

  use(middleware) {
    this.#middleware.push(middleware);
    return this;
  }

  route(method, pattern, handler) {
    this.#router.add(method.toUpperCase(), pattern, handler);
    return this;
  }

  async handle(incoming) {
    try {
      return await this.#run(createRequest(incoming), 0);
    } catch (error) {
      return failure(error);
    }
  }

  async #run(request, index) {
    if (index === this.#middleware.length) return this.#dispatch(request).catch(failure);
    return this.#middleware[index](request, () => this.#run(request, index + 1));
  }

  async #dispatch(request) {
    const match = this.#router.find(request.method, request.path);
    if (!match) return text('Not Found', 404);
    request.params = match.params;
    return match.handler(request);
  }
}

module.exports = { App };
