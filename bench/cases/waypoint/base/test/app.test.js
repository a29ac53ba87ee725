'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { App, HttpError, cache, cors, json, text } = require('..');

async function echo(field, incoming) {
  const app = new App().route('GET', '/users/:name', (request) => json(request[field]));
  return JSON.parse((await app.handle({ url: '/users/ana', ...incoming })).body);
}

test('parameters are decoded', async () => {
  assert.deepEqual(await echo('params', { url: '/users/ana%20b' }), { name: 'ana b' });
  assert.deepEqual(await echo('params', { url: '/users/a%2Fb/' }), { name: 'a/b' });
});

test('queries are parsed', async () => {
  const query = await echo('query', { url: '/users/ana?tag=a&tag=b+c&tag=%26&all' });
  assert.deepEqual(query, { tag: ['a', 'b c', '&'], all: '' });
});

test('cookies are parsed', async () => {
  const cookies = await echo('cookies', { headers: { Cookie: 'id=1; theme="dark"; id=2' } });
  assert.deepEqual(cookies, { id: '1', theme: 'dark' });
});

test('failures become responses', async () => {
  const app = new App()
    .route('GET', '/private', () => Promise.reject(new HttpError(403, 'Forbidden')))
    .route('GET', '/broken/:id', () => JSON.parse('{'));
  const expected = { '/private': 403, '/broken/1': 500, '/broken/%zz': 400, '/nowhere': 404 };
  for (const [url, status] of Object.entries(expected)) {
    assert.equal((await app.handle({ url })).status, status);
  }
});

test('cors names only listed origins', async () => {
  const app = new App().use(cors(['https://a.example'])).route('GET', '/', () => text('hi'));
  const allowed = async (origin) =>
    (await app.handle({ url: '/', headers: { origin } })).headers['access-control-allow-origin'];
  assert.equal(await allowed('https://a.example'), 'https://a.example');
  assert.equal(await allowed('https://b.example'), undefined);
});

test('the cache keeps a response until it expires', async () => {
  let time = 0;
  let calls = 0;
  const app = new App()
    .use(cache({ seconds: 1, now: () => time }))
    .route('GET', '/', () => text(`call ${++calls}`));
  await app.handle({ url: '/' });
  assert.equal((await app.handle({ url: '/' })).body, 'call 1');
  time = 1000;
  assert.equal((await app.handle({ url: '/' })).body, 'call 2');
});
