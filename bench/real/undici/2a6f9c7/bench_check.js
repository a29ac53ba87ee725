// The history of a mock agent can be filtered by one value, as its documentation says.
const assert = require('node:assert')
const { MockAgent } = require('./index')

async function main () {
  const origin = 'http://127.0.0.1'
  const agent = new MockAgent({ enableCallHistory: true })
  agent.disableNetConnect()
  for (const path of ['/cats', '/dogs']) {
    agent.get(origin).intercept({ path }).reply(204)
    await agent.request({ origin, path, method: 'GET' })
  }
  const history = agent.getCallHistory()
  assert.strictEqual(history.filterCallsByPath('/dogs').length, 1)
  assert.strictEqual(history.filterCallsByMethod(/^GET$/).length, 2)
}

process.exitCode = 1
main().then(() => process.exit(0))
