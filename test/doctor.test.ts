import { expect, test } from 'vitest'
import { doctor } from '../engine/commands/doctor.ts'
import { target } from './helpers.ts'

test("doctor tells an adapter whose interrupts do not have their calls' ids", async () => {
  const reference = await target('reference')
  const renamed = (told) => (told.open ? { ...told, open: told.open.map((each) => ({ ...each, id: 'own' })) } : told)
  function renaming(port) {
    const tell = port.tell.bind(port)
    return Object.assign(port, { tell: (told) => tell(renamed(told)) })
  }
  function site(from) {
    const plain = reference.site(from)
    return { start: (port) => plain.start(renaming(port)) }
  }
  const adviceFor = async (runtime) => (await doctor(runtime)).find(({ id }) => id === 'interrupts').advice
  expect(await adviceFor(reference)).toBeUndefined()
  expect(await adviceFor({ ...reference, site })).toContain("Report the call's id")
})
