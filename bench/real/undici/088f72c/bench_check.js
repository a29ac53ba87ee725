// A WebSocket whose URL has a user and a password asks for the URL's own path.
const assert = require('node:assert')
const { createServer } = require('node:http')
const { WebSocket } = require('./index')

const server = createServer()
let asked

server.on('upgrade', (request, socket) => {
  asked = request.url
  socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n')
})
server.listen(0, '127.0.0.1', () => {
  const socket = new WebSocket(`ws://reader:open@127.0.0.1:${server.address().port}/feed?topic=1`)
  socket.onerror = () => {
    assert.strictEqual(asked, '/feed?topic=1')
    process.exit(0)
  }
})
