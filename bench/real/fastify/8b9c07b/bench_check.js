// With an onTimeout hook, a kept-alive connection may go idle, and a request that stalls on one is reported once.
const assert = require('node:assert')
const { once } = require('node:events')
const net = require('node:net')
const Fastify = require('./fastify')

async function main () {
  const app = Fastify()
  const timedOut = []
  let stalled
  app.addHook('onTimeout', async request => { timedOut.push(request.url) })
  app.addHook('onResponse', async () => {})
  app.get('/quick', async () => 'done')
  app.get('/stall', request => { stalled = request.socket.setTimeout(20) })
  await app.listen({ host: '127.0.0.1', port: 0 })

  async function connectAndAsk () {
    const accepted = once(app.server, 'connection')
    const client = net.connect(app.server.address().port, '127.0.0.1')
    client.write('GET /quick HTTP/1.1\r\nHost: test\r\n\r\n')
    const [[server]] = await Promise.all([accepted, once(client, 'data')])
    await new Promise(resolve => setImmediate(resolve))
    return { client: client.resume(), server }
  }

  const idle = await connectAndAsk()
  idle.server.setTimeout(20)
  await once(idle.client, 'close')

  const busy = await connectAndAsk()
  busy.client.write('GET /stall HTTP/1.1\r\nHost: test\r\n\r\n')
  await once(busy.client, 'close')
  assert.ok(stalled)
  assert.strictEqual(timedOut.filter(url => url === '/stall').length, 1)
  await app.close()
}

main()
