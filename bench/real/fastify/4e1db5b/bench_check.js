// A proxy that is trusted by its place in the chain is still trusted when it connects over a Unix socket.
const assert = require('node:assert')
const { once } = require('node:events')
const { mkdtempSync } = require('node:fs')
const http = require('node:http')
const { tmpdir } = require('node:os')
const { join } = require('node:path')
const { text } = require('node:stream/consumers')
const Fastify = require('./fastify')

async function main () {
  const socketPath = join(mkdtempSync(join(tmpdir(), 'check-')), 'app.sock')
  const app = Fastify({ trustProxy: 1 })
  app.get('/', async request => `${request.protocol}://${request.host}`)
  await app.listen({ path: socketPath })

  const headers = { 'x-forwarded-for': '192.0.2.7', 'x-forwarded-host': 'shop.example', 'x-forwarded-proto': 'https' }
  const [response] = await once(http.get({ socketPath, headers, agent: false }), 'response')
  assert.strictEqual(await text(response), 'https://shop.example')
  await app.close()
}

main()
