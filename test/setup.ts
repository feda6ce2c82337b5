import { compileSooner } from '../engine/jit.ts'

compileSooner()
