import { writeOpencodeFiles } from '../../adapters/opencode-server.ts'
import { GRANTS } from '../../model/grants.ts'
import { life, SERVE } from './opencode-server.ts'
import { confirm, home, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

writeOpencodeFiles(home, { ...urls, defaults: GRANTS.default })
const { command, isSynced } = watchingSyncs(...SERVE)
await life(async (post) => {
  await post('/api/session', { id: 'ses_one', location: { directory: home } })
  await post('/api/session/ses_one/prompt', { prompt: { text: 'the admitted prompt' }, delivery: 'queue' })
  confirm('survives-power-loss', 'a prompt is answered with 200 before any sync', !isSynced('the admitted prompt'))
}, command)
