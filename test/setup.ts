import { tuneV8 } from '../engine/search/v8-flags.ts'

tuneV8()
