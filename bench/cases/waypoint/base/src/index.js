'use strict';

const { App } = require('./app');
const { cache } = require('./middleware/cache');
const { cors } = require('./middleware/cors');
const { HttpError, json, redirect, text } = require('./response');

module.exports = { App, HttpError, cache, cors, json, redirect, text };
