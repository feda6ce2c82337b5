import { compileSooner } from '../engine/search/jit.ts'

compileSooner()
