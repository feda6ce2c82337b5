// A workflow that waits for one approval, and then runs one activity.
import { condition, defineUpdate, proxyActivities, setHandler } from '@temporalio/workflow'

const { effect } = proxyActivities({ startToCloseTimeout: '2s', retry: { initialInterval: '100ms' } })

export async function approved() {
  let isAllowed = false
  setHandler(defineUpdate('allow'), () => {
    isAllowed = true
  })
  await condition(() => isAllowed)
  await effect()
}
