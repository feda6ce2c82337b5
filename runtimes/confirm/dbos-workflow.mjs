// Two lives of a DBOS application. The first stalls in a step. The second recovers it, and then has two commits fail.
import { createRequire } from 'node:module'

const [sdk, systemDatabaseUrl, life] = process.argv.slice(2)
const require = createRequire(`${sdk}/package.json`)
const { DBOS } = require(sdk)
const pool = new (require('pg').Pool)({ connectionString: systemDatabaseUrl })
const SOON = { pollingIntervalMs: 50 }

async function effect() {
  console.log('the step ran')
  if (life === 'first') await new Promise(() => {})
}
const approved = DBOS.registerWorkflow(async () => (await DBOS.recv()) && DBOS.runStep(effect), { name: 'approved' })
const plain = DBOS.registerWorkflow(() => DBOS.runStep(async () => 'result', { name: 'step' }), { name: 'plain' })

/** Called when the commit that takes a workflow off its queue has succeeded, and its answer is thrown away. */
let onLostAnswer
pool.on('connect', (client) => {
  const query = client.query.bind(client)
  let hasDequeued = false
  client.query = (sql, ...rest) => {
    hasDequeued ||= onLostAnswer !== undefined && String(sql).includes('recovery_attempts = recovery_attempts + 1')
    if (sql !== 'COMMIT' || !hasDequeued) return query(sql, ...rest)
    hasDequeued = false
    return query(sql).then(() => {
      onLostAnswer()
      onLostAnswer = undefined
      throw new Error('Connection terminated unexpectedly')
    })
  }
})

async function loseAnswer() {
  const enqueue = (queuePartitionKey) =>
    DBOS.startWorkflow(plain, { queueName: 'queue', enqueueOptions: { queuePartitionKey } })()
  const lost = new Promise((resolve) => {
    onLostAnswer = resolve
  })
  const { workflowID } = await enqueue('one')
  await lost
  // The queue has gone on when a later workflow is done.
  await DBOS.getResult((await enqueue('other')).workflowID, SOON)
  const steps = await DBOS.listWorkflowSteps(workflowID)
  console.log(`after a lost answer: ${(await DBOS.getWorkflowStatus(workflowID)).status}, ${steps.length} steps`)
}

async function failOnce() {
  await pool.query(`CREATE SEQUENCE tries;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN IF nextval('tries') = 1 THEN RAISE serialization_failure; END IF; RETURN NEW; END $$;
    CREATE TRIGGER refuse BEFORE INSERT ON dbos.operation_outputs FOR EACH ROW EXECUTE FUNCTION refuse()`)
  const handle = await DBOS.startWorkflow(plain)()
  await handle.getResult().catch(() => {})
  console.log(`after a serialization failure: ${(await handle.getStatus()).status}`)
}

DBOS.setConfig({
  name: 'confirm',
  applicationVersion: '1',
  systemDatabaseUrl,
  systemDatabasePool: pool,
  enableOTLP: false,
})
await DBOS.launch()
if (life === 'first') {
  await DBOS.registerQueue('queue', { partitionConcurrency: 1, minPollingIntervalMs: 50 })
  await DBOS.startWorkflow(approved, { workflowID: 'killed' })()
  await DBOS.send('killed', 'allow')
} else {
  await DBOS.getResult('killed', SOON)
  await loseAnswer()
  await failOnce()
  process.exit()
}
