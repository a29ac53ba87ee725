'use strict';

function header(request, wanted) {
  const name = Object.keys(request.headers).find((each) => each.toLowerCase() === wanted);
  return name === undefined ? undefined : request.headers[name];
}

function cors(origins) {
  const allowed = new Set(origins);
  return async (request, next) => {
    const response = await next();
    const origin = header(request, 'origin');
    response.headers.vary = response.headers.vary ? `${response.headers.vary}, Origin` : 'Origin';
    if (origin !== undefined && allowed.has(origin)) {
      response.headers['access-control-allow-origin'] = origin;
    }
    return response;
  };
}

module.exports = { cors };
