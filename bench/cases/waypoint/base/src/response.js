'use strict';

class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function respond(status, type, body) {
  return {
    status,
    headers: { 'content-type': type, 'content-length': String(Buffer.byteLength(body)) },
    body,
  };
}

function text(body, status = 200) {
  return respond(status, 'text/plain; charset=utf-8', body);
}

function json(value, status = 200) {
  return respond(status, 'application/json', JSON.stringify(value));
}

function redirect(location, status = 302) {
  const response = text('', status);
  response.headers.location = location;
  return response;
}

module.exports = { HttpError, json, redirect, text };
