import { execaSync } from 'execa'

/** The tests run the command as it ships. That also starts and searches several times as fast as under tsx. */
export const setup = () => void execaSync('npm', ['run', '-s', 'build'])
