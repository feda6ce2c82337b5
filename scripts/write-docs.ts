import { writeText } from '../engine/formats/output-files.ts'
import { generatedDocs } from './generated-docs.ts'

for (const [path, text] of await generatedDocs()) await writeText(path, text)
