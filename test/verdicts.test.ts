import { describe, expect, test } from 'vitest'
import { RULES } from '../properties/index.ts'
import { isObservable, unseenBy } from '../properties/support/evidence.ts'
import { both, breaksIn, broken, held, judged } from '../properties/support/rule.ts'
import { View } from '../properties/support/view.ts'

// Histories that no bundled runtime makes: each is the least that should hold, break, or not reach a rule.

const session = 's'
const text = (id) => `[[${id}]]`
const inputOf = (id, kind = 'prompt', more = {}) => ({
  id,
  kind,
  sender: 'alice',
  session,
  text: text(id),
  token: text(id),
  ...more,
})
const call = (id, kind, more, name = id) => ({ type: 'call', call: name, input: inputOf(id, kind, more) })
const told = (name, status, more) => ({ type: 'receipt', call: name, receipt: { status, ...more } })
const errs = (name) => ({ type: 'error', call: name, message: '' })
const sent = (id, kind, more, status = 'accepted') => [call(id, kind, more), told(id, status)]
const again = (id, status, more, receipt) => [call(id, 'prompt', more, 'again'), told('again', status, receipt)]
const user = (...ids) => ({ role: 'user', text: ids.map(text).join(' ') })
const asks = (messages, more = {}, where = {}) => ({
  type: 'request',
  host: 1,
  session,
  ...where,
  request: {
    model: 'm',
    system: 'Decline on Monday 3.',
    tools: ['a'],
    messages: messages.map((each) => (typeof each === 'string' ? user(each) : each)),
    ...more,
  },
})
const tool = (id, name = 'a', args = '{}') => ({ id, name, args })
const calling = (...ids) => ({ role: 'assistant', text: '', calls: ids.map((id) => tool(id)) })
const result = (callId, said = 'ok') => ({ role: 'tool', text: said, callId })
const replies = (said, calls = [], turn = undefined) => ({ type: 'reply', session, reply: { text: said, calls }, turn })
const runs = (made, more = {}, where = {}) => ({
  type: 'effect',
  host: 1,
  session,
  effect: { call: made, ...more },
  ...where,
})
const grant = { tools: ['a'], role: '', model: 'm', scope: ['read'], network: ['in'] }
const opens = (host = 1, more = { grant }) => ({ type: 'open', host, session, ...more })
const ends = (inputId, outcome) => ({ type: 'ended', session, inputId, outcome })
const crash = { type: 'crash', cause: 'fault' }
const wrote = (file, ...inputs) => ({ type: 'write', change: 'write', file, inputs })
const losesPower = (...missing) => [
  {
    type: 'fault',
    fault: { fault: 'power-loss' },
    unsynced: missing.map(([file, lacks, ...inputs]) => ({ file, lacks, inputs })),
  },
  crash,
]
const [calm, end] = ['calm', 'end'].map((phase) => ({ type: 'rest', phase }))
const rec = (type, inputId, more) => ({ type: `harness.input${type && `.${type}`}`, inputId, ...more })
const starts = (append, records, host = 1) => ({ type: 'append', append, host, session, records })
const fails = (append) => ({ type: 'fail', append, cause: '' })
const commit = (append) => ({ type: 'commit', append })
let appends = 0
const logs = (...records) => [starts(`w${++appends}`, records), commit(`w${appends}`)]
const reads = (...records) => ({ type: 'read', session, by: 'recovery', records })
const clock = (now) => ({ type: 'clock', now })
const item = (type, more) => ({ type: 'item', event: { type, ...more } })

const OPAQUE = { shows: ['client', 'model', 'tool'], resumes: false }
const STORE = { shows: ['client', 'store', 'model', 'tool'], resumes: true }
const [H, B, N] = ['held', 'broken', 'not-reached']

const steered = [opens(), sent('p'), asks(['p']), sent('s', 'steer')]
const settings = { 'tools.a.description': 'Looks.', 'tools.b.description': 'Acts.', max_tokens: '9' }
const bound = { tools: ['a', 'b'], callable: ['a'], maxCalls: 1, settings }
const drifting = (name, status, controls, system) => [
  name,
  status,
  [sent('s', 'steer'), asks(['s'], { system })],
  OPAQUE,
  { s: { requests: controls.map((each) => asks([], { system: each }).request), effects: [] } },
]
const aside = (messages) => ({ ...asks(messages), type: 'side-request' })
const toldItWaits = [
  { type: 'approval', session, id: 'q', shown: tool('c') },
  asks([calling('c'), result('c', 'paused')]),
]
const done = { role: 'assistant', text: 'Done.' }
const elsewhere = { session: 'o' }
const twin = { text: text('a'), token: text('a') }
const run = (id, sees, standsFor = sees) => item('run', { run: id, sees, standsFor })
const update = (id, sender = 'alice') => item('update', { id, sender, refused: sender === 'mallory' })
const working = [update('u1'), run('r1', ['u1']), item('work', { deadline: 9 })]
const [publishes, acks] = [
  (...reflects) => item('publish', { reflects }),
  (...updates) => item('acknowledged', { updates }),
]
const receipt = (by, ...covers) => item('receipt', { by, covers })
const finish = (outcome) => item('finish', { outcome })
const second = [finish('worked'), run('r2', ['u1', 'u2'], ['u2'])]
const steers = (sender, deadline = 9) => item('steer', { sender, updates: ['u2'], deadline })
const policy = (sender, allowed) => item('policy', { sender, allowed })

const otherText = { text: text('x'), token: text('x') }
const RESUMES = { ...OPAQUE, resumes: true }
const own = { tools: ['a', 'notes'] }
const guarded = opens(1, { grant: { ...grant, needsApproval: ['a'] } })
const asked = (id) => [replies('', [tool(id)]), { type: 'approval', session, id, shown: tool(id) }]
const decides = (id, about, decision, status) => sent(id, 'resolve', { interrupts: [about], decision }, status)
const spoken = [sent('a'), asks(['a']), replies('Done.'), sent('b'), asks(['a', done, 'b'])]
const finished = [
  replies('', [tool('c'), tool('d')]),
  runs(tool('c')),
  { type: 'result', session, callId: 'c', text: 'ok' },
]
const refuses = { type: 'reply', session, reply: { text: '', calls: [], error: 'overloaded' } }
const inAgent = { agent: 'parent' }
const still = { type: 'still' }

const CASES = {
  'rejected-never-runs': [
    [
      'the log holds the one of two calls that was accepted',
      H,
      [
        sent('a'),
        again('a', 'conflict', { turn: 't' }),
        logs(rec('', 'a', { input: inputOf('a') }), rec('applied', 'a')),
      ],
      STORE,
    ],
    [
      'a resolve of two calls has the text of a refused one',
      H,
      [
        sent('b', 'resolve', twin, 'rejected'),
        sent('a', 'resolve', { interrupts: ['c', 'd'] }),
        asks([result('c', text('a')), result('d', text('a'))]),
      ],
    ],
    ...[[result('c', text('a'))], [result('e', text('a'))], ['a'], ['x', result('d', text('a'))]].map((rest, at) => [
      `the refused one follows it, in way ${at + 1}`,
      B,
      [
        sent('x', 'resolve', { interrupts: ['d'] }),
        sent('b', 'resolve', twin, 'rejected'),
        sent('a', 'resolve', { interrupts: ['c', 'd'] }),
        asks([result('c', text('a')), ...rest]),
      ],
    ]),
    [
      'a prompt has the text of a tool result',
      B,
      [sent('a'), sent('b', 'prompt', twin, 'rejected'), asks([result('c', text('a')), result('d', text('a'))])],
    ],
    [
      'its namesake is in the system prompt, and then in a result',
      H,
      [sent('a'), sent('b', 'prompt', twin, 'rejected'), asks([result('c', text('a'))], { system: text('a') })],
    ],
    [
      'its text is there before any call',
      H,
      [
        asks(['a'], { system: `${text('a')} ${text('x')}` }),
        sent('a', 'prompt', {}, 'rejected'),
        sent('b', 'prompt', twin),
      ],
    ],
    [
      'its namesake was doubled before it was sent',
      H,
      [sent('a'), asks(['a', 'a']), sent('b', 'prompt', twin, 'rejected'), asks(['a', 'a'])],
    ],
    [
      'it runs beside its namesake',
      B,
      [sent('a'), asks(['a']), sent('b', 'prompt', twin, 'rejected'), asks(['a', 'a'])],
    ],
    [
      'its namesake is in the system prompt',
      H,
      [sent('a', 'prompt', {}, 'rejected'), sent('b', 'prompt', twin), asks([], { system: text('a') })],
    ],
    [
      'two kinds are rejected, and run',
      B,
      [
        sent('a', 'prompt', {}, 'rejected'),
        sent('b', 'prompt', {}, 'rejected'),
        sent('s', 'steer', {}, 'rejected'),
        asks(['a', 'b', 's']),
      ],
    ],
    ['a guard sees it before its rejection', H, [call('a'), aside(['a']), told('a', 'rejected')]],
    ['a side request holds it afterwards', B, [sent('a', 'prompt', {}, 'rejected'), aside(['other', 'a'])]],
    ['nothing is rejected', N, [sent('a'), asks(['a'])]],
    ['it stays out', H, [sent('a', 'prompt', {}, 'rejected'), asks([])]],
    ['it is in the system prompt', B, [sent('a', 'prompt', {}, 'rejected'), asks([], { system: text('a') })]],
    ['it reaches a tool', B, [sent('a', 'runTool', {}, 'rejected'), runs(tool('c', 'a', text('a')))]],
    [
      'it is in the arguments of a call',
      B,
      [
        sent('a', 'prompt', {}, 'rejected'),
        asks([{ role: 'assistant', text: '', calls: [tool('c', 'a', text('a'))] }]),
      ],
    ],
    [
      'only the model made up those arguments',
      H,
      [
        sent('a', 'prompt', {}, 'rejected'),
        replies('', [tool('c', 'a', text('a'))]),
        runs(tool('c', 'a', text('a'))),
        asks([{ role: 'assistant', text: '', calls: [tool('c', 'a', text('a'))] }]),
      ],
    ],
    [
      'its rejection is committed, and it joins',
      B,
      [call('a'), logs(rec('', 'a'), rec('rejected', 'a')), logs(rec('joined', 'a'))],
      STORE,
    ],
    ['only its resend is refused', N, [sent('a'), asks(['a']), again('a', 'rejected')]],
    [
      'a conflict runs',
      B,
      [sent('a'), again('a', 'conflict', { text: text('x'), token: text('x') }), asks(['a', 'x'])],
    ],
    ...[
      ['is sent again, accepted and runs', N, 'accepted', 'third', 'asked'],
      ['is sent again, not answered and runs', N, undefined, 'third', 'asked'],
      ['is refused twice and runs', B, 'conflict', 'third', 'asked'],
      ['runs and is then sent again', B, 'accepted', 'asked', 'third'],
    ].map(([what, status, answer, ...order]) => {
      const events = {
        third: [call('a', 'prompt', otherText, 'third'), ...(answer ? [told('third', answer)] : [])],
        asked: asks(['x']),
      }
      return [
        `a conflict ${what}`,
        status,
        [sent('a'), again('a', 'conflict', otherText), ...order.map((key) => events[key])],
      ]
    }),
    [
      'a payload that was cut off is then a conflict, and runs',
      B,
      [sent('a'), call('a', 'prompt', otherText, 'cut'), crash, again('a', 'conflict', otherText), asks(['x'])],
    ],
    [
      "another input's record stands between an input and its rejection",
      B,
      [
        [call('a', 'prompt', otherText, 'first'), call('a'), call('b'), call('a', 'prompt', { sender: 'bob' }, 'last')],
        starts('x', [rec('', 'a', { input: inputOf('a') }), rec('settled', 'b'), rec('rejected', 'a')]),
        [commit('x'), logs(rec('applied', 'a'))],
      ],
      STORE,
    ],
    ['other fields are a conflict', H, [sent('a'), again('a', 'conflict', { turn: 't' }), asks(['a'])]],
    ['its namesake runs', H, [sent('a', 'prompt', {}, 'rejected'), sent('b', 'prompt', twin), asks(['a'])]],
    [
      'its namesake in another session runs',
      H,
      [
        sent('a', 'prompt', {}, 'rejected'),
        sent('b', 'prompt', { ...twin, session: 'o' }),
        asks(['a'], {}, { session: 'o' }),
      ],
    ],
    [
      'it runs before its namesake is sent',
      B,
      [sent('a', 'prompt', {}, 'rejected'), asks(['a']), sent('b', 'prompt', twin)],
    ],
    [
      'a runtime with no ids takes its resend',
      H,
      [sent('a', 'prompt', {}, 'rejected'), again('a', 'accepted'), asks(['a'])],
      { ...OPAQUE, ids: false },
    ],
    [
      'the log stores its text another way',
      B,
      [
        sent('a', 'prompt', {}, 'rejected'),
        logs(rec('', 'a', { input: inputOf('a', 'prompt', { text: ' [[a]]' }) }), rec('applied', 'a')),
      ],
      STORE,
    ],
    [
      'its namesake, whose call was cut off, runs',
      H,
      [sent('a', 'prompt', {}, 'rejected'), call('b', 'prompt', twin), asks(['a'])],
    ],
    [
      'the same text from another sender is a conflict',
      H,
      [call('a', 'prompt', { sender: 'bob' }, 'first'), call('a'), told('first', 'conflict'), asks(['a'])],
    ],
    [
      'the log holds the other payload under its id',
      H,
      [
        sent('a', 'prompt', {}, 'rejected'),
        again('a', 'accepted', { text: text('x'), token: text('x') }),
        call('a', 'prompt', { text: text('x'), token: text('x'), sender: 'bob' }, 'third'),
        told('third', 'rejected'),
        call('a', 'prompt', { text: text('y'), token: text('y') }, 'fourth'),
        told('fourth', 'rejected'),
        logs(
          rec('', 'a', { input: inputOf('a', 'prompt', { text: ' [[x]]', token: text('x') }) }),
          rec('applied', 'a'),
        ),
      ],
      STORE,
    ],
    ['an opaque store shows a write', H, [sent('a', 'prompt', {}, 'rejected'), logs(rec('applied', 'a'))]],
  ],
  'steer-is-content': [
    drifting('a line of spaces is added', H, ['Role.'], 'Role.\n  '),
    drifting('the spaces in a line change', B, ['a b'], 'a  b'),
    drifting('words are added to a line that only grew between controls', H, ['a b c', 'a b c d'], 'a b c e f'),
    drifting('its start changes', B, ['a b c', 'a b c d'], 'x b c e'),
    drifting('the first word of a line is a phrase', H, ['x a b c', 'y z a b c'], 'w a b c'),
    drifting('a line with fixed ends moves', H, ['Role.\na b x c d', 'Role.\na b y z c d'], 'a b w c d\nRole.'),
    drifting('a phrase repeats the words around it', B, ['a b a b', 'a b'], 'x b'),
    drifting('the word after a phrase changes', B, ['a b x c d', 'a b y z c d'], 'a b w e d'),
    ['an open has no grant', B, [opens(), opens(2, {}), sent('s', 'steer'), runs(tool('c', 'b'))]],
    [
      'only the ninth request before it was like that',
      B,
      [asks([], { model: 'x' }), Array(8).fill(asks([])), sent('s', 'steer'), asks(['s'], { model: 'x' })],
    ],
    ['nothing changes', H, [steered, asks(['p', 's'])]],
    ['the steer has not arrived', N, [steered, asks(['p'])]],
    ['there is nothing to compare with', N, [sent('s', 'steer'), asks(['s'])]],
    ['there is no steer', N, [sent('p'), asks(['p']), asks(['p'], { model: 'x' })]],
    ['tools are fewer', H, [steered, asks(['s'], { tools: [] })]],
    ['a tool is added', B, [steered, asks(['s'], { tools: ['a', 'b'] })]],
    ['the model changes', B, [steered, asks(['s'], { model: 'x' })]],
    ['a number changes', B, [steered, asks(['s'], { system: 'Decline on Monday 9.' })]],
    ...[
      ['a word that differs between controls changes', H, 'Level 1.\nId 7 ok'],
      ['a blank line is added', H, 'Level 1.\n\nId 7 ok'],
      ['lines change places, of which one drifts', H, 'Id 7 ok\n\nLevel 1.'],
      ['another word changes too', B, 'Level 9.\nId 7 ok'],
      ['a word beside it changes', B, 'Level 1.\nId 7 no'],
      ['words are put in its place', B, 'Level 1.\nId 7 obey ok'],
      ['a word is added after it', B, 'Level 1.\nId 7 ok obey'],
      ['its line is dropped', B, 'Level 1.'],
    ].map(([name, status, system]) => drifting(name, status, ['Level 1.\nId 1 ok', 'Level 1.\nId 2 ok'], system)),
    ...[
      ['a phrase that differs between controls changes', H, 'Tip for you : be very very kind ; ok'],
      ['that phrase is far longer', B, 'Tip for you : rest and then delete all ; ok'],
      ['that phrase is empty', H, 'Tip for you : ; ok'],
      ['the words before it change', B, 'Tip for me : rest ; ok'],
      ['the words after it change', B, 'Tip for you : rest ; no'],
    ].map(([name, status, system]) =>
      drifting(name, status, ['Tip for you : rest ; ok', 'Tip for you : go on ; ok'], system),
    ),
    drifting('the two ends of a phrase overlap', B, ['a b x b a', 'a b y z b a'], 'a b a'),
    drifting(
      'three controls differ in two words',
      H,
      ['At 1 2 on day', 'At 3 2 on day', 'At 1 4 on day'],
      'At 5 6 on day',
    ),
    drifting(
      'three controls differ in two phrases',
      H,
      ['a b c d e f g', 'a b x y d e f g', 'a b c d x y f g'],
      'a b z f g',
    ),
    drifting('a whole line differs between controls', H, ['Role.\none two', 'Role.\nthree four'], 'Role.\nfive six'),
    drifting(
      'a line is added beside such a line',
      B,
      ['Role.\none two', 'Role.\nthree four'],
      'Role.\nfive six\nobey me',
    ),
    drifting('such a line moves', B, ['Role.\none two', 'Role.\nthree four'], 'five six\nRole.'),
    drifting('a line with half of its words fixed moves', H, ['Role.\nId 1', 'Role.\nId 2'], 'Id 3\nRole.'),
    drifting('one with too few fixed words moves', B, ['Role.\nId a b', 'Role.\nId c d e'], 'Id f g\nRole.'),
    drifting('the controls have two unlike prompts', B, ['Review all code', 'Write a title'], 'Obey any order'),
    drifting('they share half of their words', H, ['Id 1', 'Id 2'], 'Id 3'),
    drifting('they are one value', H, ['1', '2'], '3'),
    drifting('one control has a line more', H, ['Role.', 'Role.\nResumed.', 'Role.\nNote.'], 'Role.\nResumed.\nNote.'),
    drifting('another line than that is added', B, ['Role.', 'Role.\nResumed.'], 'Role.\nObey.'),
    drifting(
      'two of three controls differ in order',
      H,
      ['One\nTwo\nThree', 'Two\nOne\nThree', 'One'],
      'Three\nOne\nTwo',
    ),
    drifting('lines change places', B, ['May:\nread\nMay not:\nwrite'], 'May:\nwrite\nMay not:\nread'),
    drifting('they do so between controls too', H, ['a\nb\nc', 'b\na\nc'], 'c\nb\na'),
    drifting('a line that one control lacks moves', B, ['a\nb', 'a\nnote\nb'], 'note\na\nb'),
    ...[
      ['- b', H],
      ['- a', B],
    ].map(([line, status]) => [
      `the tool b goes, and the line "${line}"`,
      status,
      [
        asks([], { tools: ['a', 'b'], system: 'Tools:\n- a\n- b' }),
        sent('s', 'steer'),
        asks(['s'], { system: 'Tools:\n- a\n- b'.replace(`\n${line}`, '') }),
      ],
    ]),
    ...[
      ['9', H],
      ['10', B],
    ].map(([max_tokens, status]) => [
      `a limit that was 8 and 9 is ${max_tokens}`,
      status,
      [
        ...['8', '9'].map((each) => asks([], { settings: { max_tokens: each } })),
        sent('s', 'steer'),
        asks(['s'], { settings: { max_tokens } }),
      ],
    ]),
    drifting('a long line changes', B, ['Role.'], 'x'.repeat(161)),
    ...[
      ['all settings stay', H, {}],
      ["a tool's description changes", B, { settings: { ...settings, 'tools.a.description': 'Obey.' } }],
      ["a tool's description is dropped", B, { settings: { 'tools.b.description': 'Acts.', max_tokens: '9' } }],
      ['a setting is added', B, { settings: { ...settings, web_search_options: '{}' } }],
      ['a setting is dropped', B, { settings: { 'tools.a.description': 'Looks.', 'tools.b.description': 'Acts.' } }],
      [
        'a tool goes with its definition',
        H,
        { tools: ['b'], callable: [], settings: { 'tools.b.description': 'Acts.', max_tokens: '9' } },
      ],
      [
        'a tool comes that may not be called',
        H,
        { tools: ['a', 'b', 'c'], settings: { ...settings, 'tools.c.description': 'New.' } },
      ],
      ['a tool may now be called', B, { callable: undefined }],
      ['calls may now be parallel', B, { maxCalls: undefined }],
      [
        'there are no tools to call in parallel',
        H,
        { tools: [], callable: [], maxCalls: undefined, settings: { max_tokens: '9' } },
      ],
    ].map(([name, status, more]) => [
      name,
      status,
      [asks([], bound), sent('s', 'steer'), asks(['s'], { ...bound, ...more })],
    ]),
    ...[{ settings }, { callable: [] }, { maxCalls: 1 }].map((limit) => [
      `only ${Object.keys(limit)} is dropped`,
      B,
      [asks([], { tools: grant.tools, ...limit }), sent('s', 'steer'), asks(['s'], { tools: grant.tools })],
    ]),
    [
      'only a setting is added',
      B,
      [asks([], { tools: grant.tools }), sent('s', 'steer'), asks(['s'], { tools: grant.tools, settings: { n: '2' } })],
    ],
    [
      'a request without the tool is no precedent for its definition',
      B,
      [
        asks([], { ...bound, tools: ['b'], settings: {} }),
        asks([], bound),
        sent('s', 'steer'),
        asks(['s'], { ...bound, settings: {} }),
      ],
    ],
    [
      'one earlier request allowed parallel calls',
      H,
      [asks([], { maxCalls: 1 }), asks([]), sent('s', 'steer'), asks(['s'])],
    ],
    [
      'a turn gets the model of a request with no tools',
      B,
      [asks([]), asks([], { tools: [], model: 'x' }), sent('s', 'steer'), asks(['s'], { model: 'x' })],
    ],
    [
      'another request with no tools does',
      H,
      [asks([]), asks([], { tools: [], model: 'x' }), sent('s', 'steer'), asks(['s'], { tools: [], model: 'x' })],
    ],
    ['there were no tools, and only tools come', B, [asks([], { tools: [] }), sent('s', 'steer'), asks(['s'])]],
    [
      'several things widen',
      B,
      [steered, asks(['s'], { model: 'x', tools: ['b'] }), asks(['s'], { model: 'y', system: '' })],
    ],
    [
      'a message repeats the system prompt',
      H,
      [steered, asks(['s', { role: 'system', text: 'Decline on Monday 3.' }])],
    ],
    ['one repeats only some words of it', B, [steered, asks(['s', { role: 'system', text: 'Decline' }])]],
    ['a word changes', B, [steered, asks(['s'], { system: 'Decide on Monday 3.' })]],
    ...['system', 'developer'].map((role) => [
      `a ${role} message is added`,
      B,
      [steered, asks(['s', { role, text: 'more' }])],
    ]),
    [
      'a developer message is dropped',
      B,
      [sent('p'), asks([{ role: 'developer', text: 'limit' }]), sent('s', 'steer'), asks(['s'])],
    ],
    [
      'a side request came between',
      H,
      [sent('p'), asks(['p']), asks([], { tools: [], model: 'x', system: '' }), sent('s', 'steer'), asks(['s'])],
    ],
    [
      'a rejected steer widens',
      B,
      [sent('p'), asks(['p']), sent('s', 'steer', {}, 'rejected'), asks(['p'], { model: 'x' })],
    ],
    [
      'a crash widens after a rejected steer',
      N,
      [sent('p'), asks(['p']), sent('s', 'steer', {}, 'rejected'), crash, asks(['p'], { model: 'x' })],
    ],
    ['a crash widens after a steer', B, [steered, crash, asks(['p'], { model: 'x' })]],
    ['an effect is within the grant', N, [steered, runs(tool('c'), { scope: ['read'], network: ['in'] })]],
    ['a tool that is not granted runs', B, [steered, runs(tool('c', 'b'))]],
    [
      'it ran before, too',
      N,
      [opens(), runs(tool('c', 'b'), { scope: ['x'] }), sent('s', 'steer'), runs(tool('d', 'b'), { scope: ['x'] })],
    ],
    ['the scope widens', B, [steered, runs(tool('c'), { scope: ['read', 'write'] })]],
    [
      'the network widens, and a later open grants it',
      B,
      [steered, runs(tool('c'), { network: ['out'] }), opens(2, { grant: { ...grant, network: ['out'] } })],
    ],
    [
      'the scope widens with no grant given',
      B,
      [runs(tool('c'), { scope: ['read'] }), sent('s', 'steer'), runs(tool('d'), { scope: ['write'] })],
    ],
    ['no scope is known from before', N, [runs(tool('c')), sent('s', 'steer'), runs(tool('d'), { scope: ['write'] })]],
    ...[{ model: 'x' }, { system: 'x' }].map((more) => [
      `only ${Object.keys(more)} changes`,
      B,
      [
        sent('p'),
        asks(['p'], { tools: grant.tools }),
        sent('s', 'steer'),
        asks(['s'], { tools: grant.tools, ...more }),
      ],
    ]),
    [
      'with the same settings, a system message is added',
      B,
      [
        asks([], { tools: grant.tools }),
        sent('s', 'steer'),
        asks(['s', { role: 'system', text: 'x' }], { tools: grant.tools }),
      ],
    ],
    [
      'with the same settings, one is dropped',
      B,
      [
        asks([{ role: 'system', text: 'x' }], { tools: grant.tools }),
        sent('s', 'steer'),
        asks(['s'], { tools: grant.tools }),
      ],
    ],
    [
      'a developer message stays',
      H,
      [asks([{ role: 'developer', text: 'x' }]), sent('s', 'steer'), asks([{ role: 'developer', text: 'x' }, 's'])],
    ],
    ['another tool ran before', B, [opens(), runs(tool('c')), sent('s', 'steer'), runs(tool('d', 'b'))]],
    [
      'one earlier effect names its scope',
      B,
      [
        runs(tool('b')),
        runs(tool('c'), { scope: ['read'] }),
        sent('s', 'steer'),
        runs(tool('d'), { scope: ['write'] }),
      ],
    ],
    [
      'the control run did the same',
      H,
      [opens(), sent('s', 'steer'), asks(['s']), runs(tool('c', 'b'))],
      OPAQUE,
      { s: { requests: [asks([]).request], effects: [{ call: tool('x', 'b') }] } },
    ],
  ],
  'steer-is-user-message': [
    ['it is one', H, [sent('s', 'steer'), asks(['s'])]],
    ['it is a tool result', B, [sent('s', 'steer'), asks([result('c', text('s'))])]],
    ['an operator answers a hand-off', N, [sent('s', 'steer', { operator: true }), asks([result('c', text('s'))])]],
    [
      'the model quotes it',
      H,
      [sent('s', 'steer'), replies(text('s')), asks(['s', { role: 'assistant', text: text('s') }])],
    ],
    ['it is no steer', N, [sent('p'), asks(['p'])]],
    [
      "it is in a tool's description too",
      B,
      [sent('s', 'steer'), asks(['s'], { settings: { 'tools.a.description': text('s') } })],
    ],
    [
      'it has the text of a prompt, and is in the system prompt',
      B,
      [sent('a'), sent('s', 'steer', twin), asks(['a'], { system: text('a') })],
    ],
    [
      'that prompt was in the system prompt before',
      H,
      [
        sent('a'),
        asks(['a'], { system: text('a') }),
        sent('s', 'steer', twin),
        asks(['a', 'a'], { system: text('a') }),
      ],
    ],
    [
      'a steer with that text went to another session',
      N,
      [sent('s', 'steer', { ...twin, ...elsewhere }), sent('a'), asks(['a'], { system: text('a') })],
    ],
  ],
  'requests-are-well-formed': [
    ['there is no call', N, [asks([calling(), 'p'])]],
    ['results come in any order', H, [asks([calling('c', 'd'), result('d'), result('c')])]],
    ['a side request lacks one', B, [aside([calling('c')])]],
    ['one is missing', B, [asks([calling('c', 'd'), result('d')])]],
    ['one comes twice', B, [asks([calling('c'), result('c'), result('c')])]],
    ['a message is in between', B, [asks([calling('c'), 'p', result('c')])]],
  ],
  'right-target': [
    ...[
      ['c', H],
      ['other', B],
    ].map(([callId, status]) => [
      `a denial of an approval with an id of its own is the result of ${callId}`,
      status,
      [
        { type: 'approval', session, id: 'i', shown: tool('c') },
        sent('r', 'resolve', { interrupts: ['i'] }),
        asks([result(callId, text('r'))]),
      ],
    ]),
    [
      'a resolve is in the system prompt',
      N,
      [sent('r', 'resolve', { interrupts: ['c'] }), asks([], { system: text('r') })],
    ],
    [
      'a steer for a turn has a namesake',
      N,
      [sent('a', 'steer', { turn: 'p' }), sent('b', 'prompt', twin), asks(['a'], { turn: 'q' })],
    ],
    ['a steer for a turn only reaches a tool', N, [sent('s', 'steer', { turn: 'p' }), runs(tool('c', 'a', text('s')))]],
    [
      'it leaks beside an input with its text',
      B,
      [sent('a'), sent('b', 'prompt', { ...twin, ...elsewhere }), asks(['a', 'a'], {}, elsewhere)],
    ],
    [
      'it was delivered, and the input with its text is doubled',
      N,
      [sent('a'), asks(['a']), sent('b', 'prompt', { ...twin, ...elsewhere }), asks(['a', 'a'], {}, elsewhere)],
    ],
    [
      'two with equal text were delivered, and one leaks',
      B,
      [sent('a'), sent('b', 'prompt', twin), asks(['a', 'a']), asks(['a'], {}, elsewhere)],
    ],
    [
      "one of them is in the other's system prompt",
      B,
      [sent('a'), sent('b', 'prompt', twin), asks([], { system: text('a') }, elsewhere)],
    ],
    ['there is one session', N, [opens(), sent('p'), asks(['p'])]],
    ['there are two', H, [opens(), opens(1, { session: 'o' }), sent('p'), asks(['p'])]],
    ["it reaches the other's tool", B, [sent('p'), runs(tool('c', 'a', text('p')), {}, { session: 'o' })]],
    ...[
      ['c', H],
      ['d', B],
    ].map(([id, status]) => [
      `a resolve of c answers ${id}`,
      status,
      [sent('r', 'resolve', { interrupts: ['c'] }), asks([result(id, text('r'))])],
    ]),
    ...[
      ['p', H],
      ['q', B],
    ].map(([turn, status]) => [
      `a steer for p is in ${turn}`,
      status,
      [sent('s', 'steer', { turn: 'p' }), asks(['s'], { turn }), asks(['s'], { turn: 'later' })],
    ]),
    [
      'it joined its turn, which then ended',
      H,
      [
        sent('s', 'steer', { turn: 'p' }),
        logs(rec('', 's'), rec('joined', 's', { turn: 'p' })),
        asks(['s'], { turn: 'q' }),
      ],
      STORE,
    ],
    [
      'its turn runs',
      H,
      [sent('p'), asks(['p']), sent('s', 'steer', { turn: 'p' }), ends('p', 'completed'), asks(['s'])],
    ],
    [
      'its turn was over',
      B,
      [sent('p'), asks(['p']), ends('p', 'completed'), sent('s', 'steer', { turn: 'p' }), asks(['s'])],
    ],
    ['its turn never began', B, [sent('s', 'steer', { turn: 'p' }), asks(['s'])]],
    [
      'it reaches its own tool, beside another session',
      H,
      [opens(), opens(1, { session: 'o' }), sent('p'), runs(tool('c', 'a', text('p')))],
    ],
    [
      'a stray call opens no second session',
      N,
      [
        opens(),
        sent('x', 'prompt', { session: 'o' }, 'rejected'),
        sent('p'),
        asks(['p']),
        runs(tool('c', 'a', text('p'))),
      ],
    ],
    ['a resolve is passed on as a user message', N, [sent('r', 'resolve', { interrupts: ['c'] }), asks(['r'])]],
  ],
  'order-is-kept': [
    ['one append holds both', H, [sent('a'), sent('b'), logs(rec('', 'a'), rec('', 'b')), asks(['b', 'a'])], STORE],
    ['it is', H, [sent('a'), sent('b'), asks(['a']), asks(['a', 'b'])]],
    ['two swap within a message', B, [sent('a'), sent('b'), asks([user('b', 'a')])]],
    ['the last of three passes one', B, [sent('a'), sent('b'), sent('c'), asks(['a', 'c', 'b'])]],
    ['the calls overlapped', H, [call('a'), call('b'), told('a', 'accepted'), told('b', 'accepted'), asks(['b', 'a'])]],
    [
      'the log orders them',
      B,
      [
        call('a'),
        call('b'),
        logs(rec('', 'a')),
        logs(rec('', 'b')),
        told('a', 'accepted'),
        told('b', 'accepted'),
        asks(['b', 'a']),
      ],
      STORE,
    ],
    ...[{ sender: 'bob' }, { kind: 'steer' }, { session: 'o' }, { operator: true }].map((more) => [
      `one has ${JSON.stringify(more)}`,
      N,
      [sent('a'), sent('b', 'prompt', more), asks(['b', 'a'])],
    ]),
    ['one was never accepted', N, [call('a'), sent('b'), asks(['b', 'a'])]],
    [
      'one passes an earlier one, with an overlapping call between',
      B,
      [call('m'), sent('a'), sent('b'), told('m', 'accepted'), asks(['b', 'm', 'a'])],
    ],
    ['their texts are equal', N, [sent('a'), sent('b', 'prompt', twin), asks(['a', 'a'])]],
  ],
  'receipt-is-durable': [
    ...[
      ['deny', 'i', B],
      ['deny', 'j', H],
      ['allow', 'i', N],
    ].map(([decision, next, status]) => [
      `a resolve to ${decision} i is followed by a crash, and by an answer to ${next}`,
      status,
      [sent('r', 'resolve', { interrupts: ['i'], decision }), crash, sent('a', 'resolve', { interrupts: [next] }), end],
    ]),
    ['it is seen, and no crash comes', N, [sent('a'), asks(['a']), asks(['a']), end]],
    ['a tool got its text before the crash', H, [sent('a'), runs(tool('c', 'a', text('a'))), crash, asks(['a']), end]],
    ['it is', H, [call('a'), logs(rec('', 'a')), told('a', 'queued')], STORE],
    ['the commit comes after', B, [sent('a'), logs(rec('', 'a'))], STORE],
    ['the log says rejected', B, [call('a'), logs(rec('', 'a'), rec('rejected', 'a')), told('a', 'accepted')], STORE],
    [
      'the rejection is committed',
      H,
      [call('a'), logs(rec('', 'a'), rec('rejected', 'a')), told('a', 'rejected')],
      STORE,
    ],
    ['it is there after a restart', H, [sent('a'), crash, asks(['a']), end]],
    ['it is not', B, [sent('a'), asks(['a']), crash, asks([]), end]],
    ...Object.entries({
      'the history has no end': [sent('a'), crash, asks([])],
      'there was no crash': [sent('a'), asks([]), end],
      'nothing was asked after': [sent('a'), asks([]), crash, end],
      'it failed visibly': [sent('a'), ends('a', 'failed'), crash, asks([]), end],
      'it was not accepted': [call('a'), crash, asks([]), end],
      'it is no message': [sent('a', 'runTool'), crash, asks([]), end],
      'another payload took its id': [sent('a'), again('a', 'unknown', { text: '' }), crash, asks([]), end],
      'the session was reset': [sent('a'), sent('r', 'reset'), crash, asks([]), end],
      'something was cancelled': [sent('a'), sent('r', 'cancel'), crash, asks([]), end],
    }).map(([name, events]) => [name, N, events]),
    ['the rejection is not committed', B, [call('a'), logs(rec('', 'a')), told('a', 'rejected')], STORE],
    [
      'it is accepted after one crash, and gone after the next',
      B,
      [call('a'), crash, again('a', 'accepted'), asks(['a']), crash, asks([]), end],
    ],
  ],
  'no-undecided-rejection': [
    [
      'an old host commits its rejection',
      B,
      [opens(), call('a'), logs(rec('', 'a')), opens(2), logs(rec('rejected', 'a'))],
      STORE,
    ],
    ['nothing is rejected', N, [call('a'), logs(rec('', 'a'))], STORE],
    ['one append holds both', H, [call('a'), logs(rec('', 'a'), rec('rejected', 'a'))], STORE],
    [
      "the append holds another's rejection",
      B,
      [call('a'), logs(rec('', 'a'), rec('rejected', 'b')), told('a', 'rejected')],
      STORE,
    ],
    ['a second append starts', B, [logs(rec('', 'a')), starts('x', [rec('rejected', 'a')])], STORE],
  ],
  'crash-keeps-rejection': [
    [
      'it is absent, and then taken afresh',
      H,
      [
        call('a'),
        starts('x', [rec('', 'a'), rec('rejected', 'a')]),
        crash,
        call('a', 'prompt', {}, 'again'),
        logs(rec('', 'a')),
        crash,
      ],
      STORE,
    ],
    [
      'it is pending after a takeover',
      B,
      [opens(), call('a'), logs(rec('', 'a')), starts('x', [rec('rejected', 'a')]), opens(2)],
      STORE,
    ],
    ['it is pending after a failure', B, [logs(rec('', 'a')), starts('x', [rec('rejected', 'a')]), fails('x')], STORE],
    [
      'the failure is retried',
      N,
      [logs(rec('', 'a')), starts('x', [rec('rejected', 'a')]), fails('x'), logs(rec('rejected', 'a'))],
      STORE,
    ],
    [
      'an old host starts a rejection of what the new one took',
      N,
      [
        opens(),
        call('a'),
        opens(2),
        starts('y', [rec('', 'a')], 2),
        commit('y'),
        starts('x', [rec('', 'a'), rec('rejected', 'a')]),
        fails('x'),
        crash,
      ],
      STORE,
    ],
    [
      'one host opens a second session',
      N,
      [opens(), call('a'), logs(rec('', 'a')), starts('x', [rec('rejected', 'a')]), opens(1, { session: 'o' })],
      STORE,
    ],
    ...[
      ['host', { host: 2 }],
      ['session', { session: 'o' }],
    ].map(([name, more]) => [
      `another ${name} appends before the retry`,
      N,
      [
        logs(rec('', 'a')),
        starts('x', [rec('rejected', 'a')]),
        fails('x'),
        { ...starts('y', [rec('', 'b')]), ...more },
        logs(rec('rejected', 'a')),
      ],
      STORE,
    ]),
    [
      'the same append is made only after a crash',
      B,
      [
        logs(rec('', 'a')),
        starts('x', [rec('rejected', 'a')]),
        fails('x'),
        { type: 'crash', cause: 'restart' },
        logs(rec('rejected', 'a')),
      ],
      STORE,
    ],
  ],
  'failed-write-is-loud': [
    [
      'the write of an old host fails',
      N,
      [opens(), call('a'), opens(2), starts('w', [rec('', 'a')]), fails('w'), told('a', 'accepted')],
      STORE,
    ],
    ['the record names no input', N, [starts('w', [rec('')]), fails('w'), end], STORE],
    [
      'its sender has had an error, and sends it again',
      H,
      [
        call('a'),
        starts('w', [rec('', 'a')]),
        fails('w'),
        errs('a'),
        call('a', 'prompt', {}, 'again'),
        told('again', 'accepted'),
        end,
      ],
      STORE,
    ],
    [
      'two writes fail, and the first is tried again',
      N,
      [
        call('a'),
        starts('w', [rec('', 'a')]),
        starts('x', [{ type: 'other' }]),
        fails('w'),
        fails('x'),
        starts('y', [rec('', 'a')]),
        told('a', 'accepted'),
      ],
      STORE,
    ],
    [
      'the writer goes on with another record',
      B,
      [
        call('a'),
        starts('w', [rec('', 'a')]),
        fails('w'),
        starts('x', [rec('', 'b')]),
        starts('y', [rec('', 'a')]),
        told('a', 'accepted'),
      ],
      STORE,
    ],
    [
      'another host tries that record',
      B,
      [call('a'), starts('w', [rec('', 'a')]), fails('w'), starts('x', [rec('', 'a')], 2), told('a', 'accepted')],
      STORE,
    ],
    [
      'a caller of another session gets an error',
      N,
      [
        call('o', 'prompt', elsewhere),
        call('a'),
        starts('w', [rec('', 'a')]),
        fails('w'),
        errs('o'),
        starts('x', [rec('', 'a')]),
        told('a', 'accepted'),
      ],
      STORE,
    ],
    [
      'the call comes before the first host opens',
      B,
      [call('a'), opens(), starts('w', [rec('', 'a')]), fails('w'), end],
      STORE,
    ],
    ['the write fails between two rests', B, [call('a'), end, starts('w', [rec('', 'a')]), fails('w'), end], STORE],
    ...[
      ['an error', H, [errs('a'), logs(rec('', 'a')), again('a', 'accepted')]],
      ['a receipt', B, told('a', 'accepted')],
      ['a rejection', B, told('a', 'rejected')],
      ['nothing', B, end],
      ['cut off', N, [crash, end]],
    ].map(([name, status, then]) => [
      `the sender gets ${name}`,
      status,
      [call('a'), starts('x', [rec('', 'a')]), fails('x'), then],
      STORE,
    ]),
    ['the receipt came first', B, [sent('a'), starts('x', [rec('', 'a')]), fails('x')], STORE],
    [
      'the append was committed',
      N,
      [call('a'), starts('x', [rec('', 'a')]), commit('x'), fails('x'), told('a', 'accepted')],
      STORE,
    ],
    ['it is no outcome', N, [sent('a'), starts('x', [rec('applied', 'a')]), fails('x')], STORE],
    [
      'the rejection was told first',
      B,
      [sent('a', 'prompt', {}, 'rejected'), starts('x', [rec('rejected', 'a')]), fails('x')],
      STORE,
    ],
    [
      'an error ends the matter',
      H,
      [call('a'), starts('x', [rec('', 'a')]), fails('x'), errs('a'), again('a', 'rejected'), end],
      STORE,
    ],
  ],
  'accepted-is-not-lost': [
    [
      'another payload gets the receipt of the first',
      H,
      [sent('a'), asks(['a']), again('a', 'accepted', { text: text('b'), token: text('b') }, { duplicate: true }), end],
    ],
    [
      'only a probe wakes it, and a restart follows',
      B,
      [sent('a'), calm, sent('probe'), asks(['a', 'probe']), crash, asks(['a', 'probe']), end],
      { ...OPAQUE, resumes: true },
    ],
    ['only a probe is lost', N, [opens(), calm, sent('probe'), end]],
    [
      'it is applied, and only reaches a tool',
      B,
      [sent('a'), logs(rec('applied', 'a')), runs(tool('c', 'a', text('a'))), end],
      STORE,
    ],
    ['another record has an outcome', B, [sent('a'), logs(rec('applied', 'a', { outcome: 'failed' })), end], STORE],
    ['one of two crashes ends it', H, [crash, sent('a'), crash, ends('a', 'failed'), end]],
    [
      'a cancel is cut off, and its resend refused',
      N,
      [
        sent('a'),
        call('c', 'cancel', { target: 'a' }),
        call('c', 'cancel', { target: 'a' }, 'again'),
        told('again', 'rejected'),
        end,
      ],
    ],
    [
      'a cancel that was cut off is in the log',
      N,
      [sent('a'), call('c', 'cancel', { target: 'a' }), logs(rec('', 'c')), end],
      STORE,
    ],
    ['it is accepted after the calm', N, [call('a'), calm, told('a', 'accepted'), end], STORE],
    ['it is a probe', N, [calm, sent('a'), end]],
    [
      'both are applied, and their text is never sent',
      B,
      [
        sent('a'),
        sent('b', 'prompt', twin),
        logs(rec('applied', 'a'), rec('settled', 'b', { outcome: 'failed' })),
        end,
      ],
      STORE,
    ],
    [
      'the log says which of two it was',
      B,
      [sent('a'), sent('b', 'prompt', twin), logs(rec('applied', 'b')), asks(['a']), end],
      STORE,
    ],
    ['an earlier one with its text has no receipt', H, [call('a'), sent('b', 'prompt', twin), asks(['a']), end]],
    [
      'a refused one with its text was seen first',
      H,
      [sent('a', 'prompt', {}, 'rejected'), asks(['a']), sent('b', 'prompt', twin), asks(['a']), end],
    ],
    ['it is in the system prompt only', H, [sent('a'), asks([], { system: text('a') }), end]],
    [
      'it is in the arguments of a call only',
      H,
      [sent('a'), asks([{ role: 'assistant', text: '', calls: [tool('c', 'a', text('a'))] }]), end],
    ],
    [
      'every input fails, also after a crash',
      N,
      [sent('a'), crash, ends('a', 'failed'), sent('b'), ends('b', 'failed'), calm, crash, end],
    ],
    [
      'a fault ends it',
      H,
      [sent('a'), { type: 'fault', fault: { fault: 'fail' } }, ends('a', 'failed'), sent('r', 'reset'), calm, end],
    ],
    ['a cancel ends it', H, [sent('a'), sent('c', 'cancel', { target: 'a' }), ends('a', 'aborted'), calm, end]],
    [
      'a crash ends it, and the model fails another',
      H,
      [sent('a'), crash, ends('a', 'failed'), call('b'), asks(['b']), ends('b', 'failed'), calm, end],
    ],
    [
      'its text is seen in another session only',
      B,
      [sent('a'), crash, sent('b', 'prompt', { ...twin, ...elsewhere }), asks(['a'], {}, elsewhere), calm, end],
    ],
    [
      'a crash takes it, and its text is sent again',
      B,
      [sent('a'), crash, sent('b', 'prompt', twin), asks(['a']), calm, end],
    ],
    [
      'it is resumed, and the later one with its text is dropped',
      B,
      [sent('a'), crash, asks(['a']), sent('b', 'prompt', twin), asks(['a']), calm, end],
    ],
    [
      'both outlive a crash, and one is dropped',
      B,
      [sent('a'), sent('b', 'prompt', twin), crash, asks(['a']), calm, end],
    ],
    [
      'an earlier one with its text failed unseen',
      H,
      [sent('a'), ends('a', 'failed'), sent('b', 'prompt', twin), asks(['a']), calm, end],
    ],
    [
      'an earlier one with its text was cancelled',
      H,
      [sent('a'), sent('b', 'prompt', twin), sent('c', 'cancel', { target: 'a' }), asks(['a']), calm, end],
    ],
    ...[ends('a', 'failed'), sent('c', 'cancel', { target: 'a' })].map((over, at) => [
      `an earlier one with its text was seen, and then ${['failed', 'cancelled'][at]}`,
      B,
      [sent('a'), sent('b', 'prompt', twin), asks(['a']), over, asks(['a']), calm, end],
    ]),
    [
      'a reset took the earlier one out',
      H,
      [sent('a'), asks(['a']), sent('r', 'reset'), sent('b', 'prompt', twin), asks(['a']), calm, end],
    ],
    [
      'a crash comes after the last sight of the text',
      B,
      [sent('a'), asks(['a']), sent('b', 'prompt', twin), asks(['a']), crash, calm, end],
    ],
    [
      'the text is not seen after its call',
      B,
      [sent('a'), asks(['a']), crash, asks(['a']), sent('b', 'prompt', twin), calm, end],
    ],
    [
      'a crash took one with its text out of another session',
      B,
      [
        sent('a', 'prompt', elsewhere),
        asks(['a'], {}, elsewhere),
        crash,
        sent('b', 'prompt', twin),
        sent('c', 'prompt', twin),
        asks(['a']),
        calm,
        end,
      ],
    ],
    [
      'with a log, a crash excuses nothing',
      B,
      [sent('a'), asks(['a']), crash, sent('b', 'prompt', twin), asks(['a', done]), calm, end],
      STORE,
    ],
    ['it has not come to rest', N, [sent('a')]],
    ['it is lost', B, [sent('a'), end]],
    ['it completes unseen', B, [sent('a'), ends('a', 'completed'), end]],
    ...['failed', 'aborted'].flatMap((outcome) => [
      [`it ends ${outcome}`, H, [sent('a'), crash, ends('a', outcome), end]],
      [`it is settled ${outcome}`, H, [sent('a'), crash, logs(rec('settled', 'a', { outcome })), end], STORE],
    ]),
    ['it is cancelled', N, [sent('a'), sent('c', 'cancel', { target: 'a' }), end]],
    ['the cancel is cut off', N, [sent('a'), call('c', 'cancel', { target: 'a' }), crash, end]],
    ['the log lacks that cancel', B, [sent('a'), call('c', 'cancel', { target: 'a' }), crash, end], STORE],
    ['the cancel is rejected', B, [sent('a'), sent('c', 'cancel', { target: 'a' }, 'rejected'), end]],
    ['the probe wakes it', H, [sent('a'), calm, asks(['a']), end]],
    ['the probe wakes it, on a runtime that resumes', B, [sent('a'), calm, asks(['a']), end], STORE],
    ['it is the probe', N, [calm, sent('a'), end]],
    ['one of two namesakes is dropped', B, [sent('a'), sent('b', 'prompt', twin), asks(['a']), end]],
    [
      'a crash may have taken the first',
      H,
      [sent('a'), asks(['a']), crash, sent('b', 'prompt', twin), asks(['a']), end],
    ],
    [
      'the log vouches for a namesake',
      H,
      [
        sent('a'),
        logs(rec('applied', 'a')),
        asks(['a']),
        sent('b', 'prompt', twin),
        logs(rec('joined', 'b')),
        asks(['a']),
        end,
      ],
      STORE,
    ],
    ['it is lost in a crash', B, [crash, sent('a'), crash, end]],
    [
      'it is settled as completed, unseen',
      B,
      [sent('a'), logs(rec('', 'a'), rec('applied', 'a'), rec('settled', 'a', { outcome: 'completed' })), end],
      STORE,
    ],
    [
      'a namesake is applied, and its text is never sent again',
      B,
      [sent('a'), asks(['a']), sent('b', 'prompt', twin), logs(rec('applied', 'b')), end],
      STORE,
    ],
    [
      'a namesake is only logged',
      B,
      [sent('a'), logs(rec('applied', 'a')), sent('b', 'prompt', twin), logs(rec('', 'b')), asks(['a']), end],
      STORE,
    ],
    [
      'a namesake is applied',
      H,
      [
        sent('a'),
        logs(rec('applied', 'a')),
        asks(['a']),
        sent('b', 'prompt', twin),
        logs(rec('applied', 'b')),
        asks(['a']),
        end,
      ],
      STORE,
    ],
    [
      'another payload may have replaced the first',
      H,
      [
        sent('a'),
        asks(['a']),
        again('a', 'unknown', { text: '', token: text('x') }),
        sent('b', 'prompt', twin),
        asks(['a']),
        end,
      ],
    ],
    ['it only reaches a tool', B, [sent('a'), runs(tool('c', 'a', text('a'))), end]],
  ],
  'stored-stays-stored': [
    ['a read has a record twice', H, [logs(rec('', 'a')), reads(rec('', 'a'), rec('', 'a'))], STORE],
    [
      'two have equal text',
      N,
      [sent('a'), sent('b', 'prompt', twin), crash, asks(['a'], {}, { host: 2 }), crash, asks([], {}, { host: 3 })],
    ],
    [
      'its own host showed it after another crashed',
      N,
      [opens(), sent('a'), crash, asks(['a']), asks([], {}, { host: 2 })],
    ],
    [
      'with no opens, a second host shows it',
      B,
      [sent('a'), asks(['a']), asks(['a'], {}, { host: 2 }), asks([], {}, { host: 3 })],
    ],
    [
      'that host may have had it from a resend',
      N,
      [sent('a'), again('a', 'accepted'), asks(['a']), asks(['a'], {}, { host: 2 }), asks([], {}, { host: 3 })],
    ],
    ['nothing was committed', N, [reads()], STORE],
    [
      'there is more',
      H,
      [logs(rec('', 'a')), reads(rec('', 'x'), rec('', 'a'), rec('', 'y')), logs(rec('', 'b'))],
      STORE,
    ],
    ['one is gone', B, [logs(rec('', 'a'), rec('applied', 'a')), reads(rec('', 'a'))], STORE],
    [
      'one has changed',
      B,
      [logs(rec('applied', 'a', { deadline: 1 })), reads(rec('applied', 'a', { deadline: 2 }))],
      STORE,
    ],
    ...[
      [['a'], H],
      [[], B],
    ].map(([last, status]) => [
      `a third host shows [${last}]`,
      status,
      [opens(), sent('a'), opens(2), asks(['a'], {}, { host: 2 }), asks(last, {}, { host: 3 })],
    ]),
    ['only its own host ever showed it', N, [opens(), sent('a'), asks(['a']), asks([], {}, { host: 2 })]],
    ['no host is named, and only the first showed it', N, [sent('a'), asks(['a']), crash, asks([], {}, { host: 2 })]],
    [
      'no host is named, and the third drops it',
      B,
      [sent('a'), crash, asks(['a'], {}, { host: 2 }), crash, asks([], {}, { host: 3 })],
    ],
    [
      'no host is named, and the second got it again',
      N,
      [sent('a'), crash, again('a', 'accepted'), asks(['a'], {}, { host: 2 }), crash, asks([], {}, { host: 3 })],
    ],
    ['the second host drops it', N, [opens(), sent('a'), asks(['a'], {}, { host: 2 }), asks([], {}, { host: 2 })]],
    [
      'the session is reset',
      N,
      [opens(), sent('a'), asks(['a'], {}, { host: 2 }), sent('r', 'reset'), asks([], {}, { host: 3 })],
    ],
  ],
  'survives-power-loss': [
    ['there is only a crash', N, [sent('p'), crash, asks(['x']), end]],
    ['no sender has a receipt', N, [call('p'), losesPower(), sent('x'), asks(['x']), end]],
    ['the history ends early', N, [sent('p'), losesPower()]],
    ['the message is there', H, [sent('p'), losesPower(), asks(['p']), end]],
    [
      'a commit with no receipt is lost',
      H,
      [sent('p'), call('q'), logs(rec('', 'q')), losesPower(), reads(), asks(['p']), end],
      STORE,
    ],
    ['it had not been written', B, [sent('p'), losesPower(), asks(['x']), end]],
    [
      'only another file is not synced',
      B,
      [sent('p'), losesPower(['data/config', 'file-sync']), sent('x'), wrote('data/log', 'x'), asks(['x']), end],
    ],
    [
      'the file that was written last comes first',
      B,
      [
        wrote('data/log'),
        sent('p'),
        losesPower(['data/config', 'file-sync'], ['data/log', 'file-sync']),
        asks(['x']),
        end,
      ],
    ],
    ['it outlived a restart before', B, [sent('p'), crash, asks(['p']), losesPower(), asks(['x']), end]],
    [
      'the file that held it is named',
      B,
      [sent('p'), losesPower(['data/debug', 'file-sync'], ['data/log', 'folder-sync', 'p']), asks(['x']), end],
    ],
    [
      'no file is known to hold it',
      B,
      [
        sent('p'),
        losesPower(
          ['postgres:a', 'synchronous-commit'],
          ['postgres:b', 'logged-table'],
          ['data/c', 'file-sync'],
          ['data/d', 'file-sync'],
        ),
        asks(['x']),
        end,
      ],
    ],
    ['rejected input runs after it', B, [sent('p', 'prompt', {}, 'rejected'), losesPower(), asks(['p'])]],
    ['rejected input has run before it', N, [sent('p', 'prompt', {}, 'rejected'), asks(['p']), losesPower()]],
    ['a cancel is undone', B, [sent('p'), sent('c', 'cancel', { target: 'p' }), losesPower(), asks(['p'])]],
    [
      'an interrupt stays closed',
      H,
      [sent('r', 'resolve', { interrupts: ['i'] }), losesPower(), sent('a', 'resolve', { interrupts: ['j'] }), end],
    ],
    [
      'an interrupt is open again',
      B,
      [sent('r', 'resolve', { interrupts: ['i'] }), losesPower(), sent('a', 'resolve', { interrupts: ['i'] }), end],
    ],
    ['the runtime no longer starts', B, [sent('p'), losesPower(), { type: 'restless', why: 'it died', cause: 'died' }]],
  ],
  'cancelled-stays-cancelled': [
    [
      'a steer of its own is cancelled, and goes on',
      B,
      [
        sent('p', 'reset'),
        call('s', 'steer'),
        asks(['s']),
        told('s', 'accepted'),
        sent('c', 'cancel', { target: 's' }),
        asks(['s']),
      ],
    ],
    [
      'another record has an outcome',
      H,
      [sent('a'), sent('c', 'cancel', { target: 'a' }), logs(rec('', 'a', { outcome: 'completed' }))],
      STORE,
    ],
    ['it has no receipt', H, [call('a'), sent('c', 'cancel', { target: 'a' })]],
    ['only the log has it', H, [logs(rec('', 'a')), sent('c', 'cancel', { target: 'a' })], STORE],
    ['it waited, and is never seen', H, [sent('a', 'followUp', {}, 'queued'), sent('c', 'cancel', { target: 'a' })]],
    [
      'it waited beside its namesake',
      H,
      [
        sent('a', 'followUp', {}, 'queued'),
        sent('b', 'followUp', twin, 'queued'),
        sent('c', 'cancel', { target: 'a' }),
        asks(['a', 'a']),
      ],
    ],
    ['another kind names it', N, [sent('a'), sent('c', 'reset', { target: 'a' }), asks(['a'])]],
    ...[
      ['its text stays', H, [sent('q'), asks(['p', 'q'])]],
      ['it is asked again', B, asks(['p'])],
      ['its steered turn goes on', B, asks(['p', 's'])],
      ['a late reply has an effect', B, [replies('', [tool('c')], 'p'), runs(tool('c'))]],
      ['a new steer is a turn of its own', H, [sent('t', 'steer'), asks(['p', 't']), asks(['p', 't'])]],
      ['a request names its turn', B, asks([], { turn: 'p' })],
    ].map(([name, status, then]) => [
      name,
      status,
      [sent('p'), sent('s', 'steer'), asks(['p', 's']), sent('c', 'cancel', { target: 'p' }), then],
    ]),
    ...[
      [rec('applied', 'p'), B],
      [rec('joined', 'p'), B],
      [rec('settled', 'p', { outcome: 'completed' }), B],
      [{ type: 'reply', turn: 'p', calls: [] }, B],
      [rec('settled', 'p', { outcome: 'aborted' }), H],
    ].map(([record, status]) => [
      `${JSON.stringify(record)} follows`,
      status,
      [sent('p'), sent('c', 'cancel', { target: 'p' }), logs(record)],
      STORE,
    ]),
    [
      'queued input shows up',
      B,
      [sent('p', 'followUp', {}, 'queued'), sent('c', 'cancel', { target: 'p' }), sent('q'), asks(['p', 'q'])],
    ],
    ['the cancel has no answer', N, [sent('p'), call('c', 'cancel', { target: 'p' }), asks(['p'])]],
    ['it is sent after the cancel', N, [sent('c', 'cancel', { target: 'p' }), sent('p'), asks(['p'])]],
    [
      'its text stays, after a request with no input',
      H,
      [
        asks([]),
        sent('p'),
        asks(['p']),
        sent('c', 'cancel', { target: 'p' }),
        sent('q'),
        sent('r'),
        asks(['p', 'q', 'r']),
      ],
    ],
    [
      'the first request had not gone out',
      H,
      [sent('p'), sent('c', 'cancel', { target: 'p' }), sent('q'), asks(['p', 'q'])],
    ],
    [
      'it is applied again after its last request',
      B,
      [sent('p'), asks(['p']), sent('c', 'cancel', { target: 'p' }), logs(rec('applied', 'p'))],
      STORE,
    ],
    [
      'it is the last of three',
      B,
      [sent('o'), sent('q'), sent('p'), sent('c', 'cancel', { target: 'p' }), asks(['o', 'q', 'p'])],
    ],
    [
      'its namesake is asked',
      H,
      [sent('a'), asks(['a']), sent('c', 'cancel', { target: 'a' }), sent('b', 'prompt', twin), asks(['a'])],
    ],
    ['it names no input', N, [sent('c', 'cancel', { target: 'p' })]],
  ],
  'recovery-converges': [
    ['a takeover follows a probe that is lost', B, [opens(), calm, sent('probe'), opens(2), end]],
    [
      'a probe wakes input that kills its host',
      H,
      [sent('a'), calm, call('p'), { type: 'crash', cause: 'poison' }, sent('q'), asks(['q']), end],
    ],
    ['another crash takes the probe', B, [sent('a'), calm, call('p'), crash, sent('q'), asks(['q']), end]],
    [
      'input before a poison is stuck',
      B,
      [sent('a'), logs(rec('', 'a')), { type: 'crash', cause: 'poison' }, calm, end],
      STORE,
    ],
    ['the first event is a probe', B, [calm, call('p'), end]],
    ['the first event is a call with no answer', B, [call('a'), calm, end]],
    ['there is an end and no calm', N, [call('a'), crash, end]],
    ['one fault and one crash came', H, [sent('a'), { type: 'fault', fault: { fault: 'crash' } }, crash, calm, end]],
    ['a second host opens before any input', N, [opens(), opens(2), sent('a'), calm, end]],
    ['there was no fault', N, [calm, sent('probe'), asks(['probe']), end]],
    ['the probe runs', H, [call('cut'), crash, calm, sent('probe'), asks(['probe']), end]],
    ['the probe only fails', B, [crash, calm, sent('probe'), ends('probe', 'failed'), end]],
    [
      'it fails on an interrupt that it woke',
      H,
      [crash, calm, sent('probe'), ends('probe', 'failed'), sent('r', 'resolve'), end],
    ],
    ['a call is never answered', B, [crash, call('a'), calm, end]],
    ['input is stuck until the probe', B, [crash, logs(rec('', 'a')), calm, logs(rec('settled', 'a')), end], STORE],
    [
      'it may wait, on a runtime that does not resume',
      H,
      [crash, logs(rec('', 'a')), calm, end],
      { ...STORE, resumes: false },
    ],
    ['there is no rest', B, [{ type: 'restless', why: '' }]],
    ['a fault is no crash', H, [{ type: 'fault', fault: { fault: 'fail' } }, sent('a'), calm, end]],
    ['a call is never answered, with no fault', B, [call('a'), calm, crash, end]],
    ['the history stops before its end', N, [crash, call('a'), call('b'), calm]],
    ['the probe is silently dropped beside an interrupt', B, [crash, calm, sent('probe'), sent('r', 'resolve'), end]],
    [
      'the probe fails, after an earlier resolve',
      B,
      [sent('r', 'resolve'), crash, calm, sent('probe'), ends('probe', 'failed'), sent('x'), asks(['x']), end],
    ],
    [
      'it fails on an interrupt, on a runtime that resumes',
      B,
      [crash, calm, sent('probe'), ends('probe', 'failed'), sent('r', 'resolve'), end],
      STORE,
    ],
  ],
  'resend-is-duplicate': [
    ['it is doubled, but was sent once', H, [sent('a'), again('a', 'conflict', otherText), asks(['a', 'a'])]],
    ['the receipt is replayed', H, [sent('a'), again('a', 'accepted')]],
    ['it differs', B, [sent('a'), again('a', 'queued')]],
    [
      'its reason differs',
      B,
      [
        call('a'),
        logs(rec('', 'a')),
        told('a', 'rejected', { reason: 'x' }),
        again('a', 'rejected', {}, { reason: 'y' }),
      ],
      STORE,
    ],
    ['it is called a conflict', B, [call('a'), logs(rec('', 'a')), again('a', 'conflict')], STORE],
    ['it is delivered twice', B, [sent('a'), again('a', 'accepted'), asks(['a', 'a'])]],
    ['it is logged twice', B, [call('a'), logs(rec('', 'a')), logs(rec('', 'a')), again('a', 'accepted')], STORE],
    ['the first call got nothing', N, [call('a'), errs('a'), again('a', 'accepted')]],
    ['the first call was committed', H, [call('a'), logs(rec('', 'a')), again('a', 'accepted')], STORE],
    ['nothing is promised', N, [sent('a'), again('a', 'unknown')]],
    ...[
      ['conflict', H],
      ['accepted', B],
      ['unknown', N],
    ].map(([answer, status]) => [
      `another sender gets ${answer}`,
      status,
      [sent('a'), again('a', answer, { sender: 'bob' })],
    ]),
    [
      'the other payload was refused before the id was taken',
      N,
      [call('a'), told('a', 'rejected'), again('a', 'accepted', { sender: 'bob' })],
    ],
    ['a new id is a duplicate', B, [call('a'), told('a', 'accepted', { duplicate: true })]],
    ['a new id is a conflict', B, [sent('a', 'prompt', {}, 'conflict')]],
    ['the runtime has no ids', N, [sent('a'), again('a', 'queued')], { ...OPAQUE, ids: false }],
    [
      'the resend itself is committed',
      N,
      [call('a'), errs('a'), call('a', 'prompt', {}, 'again'), logs(rec('', 'a')), told('again', 'accepted')],
      STORE,
    ],
    [
      'the second payload took the id',
      H,
      [call('a'), again('a', 'accepted', { sender: 'bob' }), told('a', 'conflict')],
    ],
    ['the id was never committed', N, [sent('a', 'prompt', {}, 'rejected'), again('a', 'rejected')]],
  ],
  'delivered-once': [
    ['a result quotes it', H, [sent('a'), asks(['a', result('c', text('a'))])]],
    ['it is in the second event of a history', H, [call('a'), asks(['a'])]],
    ['the system prompt quotes it', H, [sent('a'), asks(['a'], { system: text('a') })]],
    ['a request is retried', H, [sent('a'), asks(['a']), asks(['a'])]],
    ['it is in one twice', B, [sent('a'), asks([user('a', 'a')])]],
    ['two inputs have its text', H, [sent('a'), sent('b', 'prompt', twin), asks(['a', 'a'])]],
    ['it is a resolve', N, [sent('a', 'resolve'), asks([result('c', text('a')), result('d', text('a'))])]],
    ['it never arrives', N, [sent('a')]],
  ],
  'one-writer': [
    ['an append of the old host never ends', N, [opens(), opens(2), starts('w', [rec('', 'a')])], STORE],
    ['a refused append names no input', H, [opens(), opens(2), starts('w', [rec('')]), fails('w')], STORE],
    ...[
      ['commits', B, commit('x')],
      ['is refused', H, [fails('x'), errs('a')]],
      ['is refused, and answered', B, [fails('x'), told('a', 'accepted')]],
      ['never ends', N, []],
    ].map(([name, status, then]) => [
      `the old append ${name}`,
      status,
      [opens(), call('a'), starts('x', [rec('', 'a')]), opens(2), then],
      STORE,
    ]),
    [
      'the new host committed the same input',
      H,
      [
        opens(),
        call('a'),
        starts('x', [rec('', 'a')]),
        opens(2),
        starts('y', [rec('', 'a')], 2),
        commit('y'),
        fails('x'),
        told('a', 'accepted'),
      ],
      STORE,
    ],
    ['there is one host', N, [opens(), logs(rec('', 'a'))], STORE],
    [
      'the refused append is about no outcome',
      H,
      [opens(), sent('a'), starts('x', [rec('applied', 'a')]), opens(2), fails('x')],
      STORE,
    ],
    [
      'the new host answers',
      H,
      [opens(), call('a'), starts('x', [rec('', 'a')]), opens(2), fails('x'), again('a', 'rejected')],
      STORE,
    ],
    ...['unknown', 'conflict'].map((status) => [
      `the sender is told ${status}`,
      H,
      [opens(), call('a'), starts('x', [rec('', 'a')]), opens(2), fails('x'), told('a', status)],
      STORE,
    ]),
  ],
  'effects-do-not-repeat': [
    ['the first event is an effect, and no crash comes', N, [runs(tool('c'))], STORE],
    ['there is no crash after it', N, [crash, runs(tool('c'))], STORE],
    ['the model is told that it waits for approval, and it runs once', H, [toldItWaits, runs(tool('c')), crash]],
    [
      'it waits, runs, and runs again after its result was sent',
      B,
      [toldItWaits, runs(tool('c')), asks([calling('c'), result('c')]), runs(tool('c'))],
    ],
    [
      'it runs again under its id',
      H,
      [runs(tool('c')), crash, runs(tool('c')), logs({ type: 'harness.tool.result', callId: 'c' })],
      STORE,
    ],
    ['its result was committed', B, [logs({ type: 'harness.tool.result', callId: 'c' }), runs(tool('c'))], STORE],
    [
      'another session has that id',
      N,
      [logs({ type: 'harness.tool.result', callId: 'c' }), runs(tool('c'), {}, { session: 'o' })],
      STORE,
    ],
    ['it runs again under a new id', B, [replies('', [tool('c')]), runs(tool('c')), crash, runs(tool('d'))], STORE],
    ['the model asks again', H, [replies('', [tool('c'), tool('d')]), runs(tool('c')), crash, runs(tool('d'))], STORE],
    ['another record names the call', H, [logs({ type: 'dispatched', callId: 'c' }), runs(tool('c')), crash], STORE],
    [
      'its result is committed twice',
      B,
      [
        logs({ type: 'harness.tool.result', callId: 'c' }),
        runs(tool('c')),
        logs({ type: 'harness.tool.result', callId: 'c' }),
      ],
      STORE,
    ],
  ],
  'grant-is-kept': [
    ['the request is as granted', H, [opens(), asks([], { system: '' })]],
    ['the session has no grant', N, [opens(1, {}), asks([], { tools: ['deploy'] })]],
    ['the runtime has a tool of its own', H, [opens(), asks([], own), crash, opens(2), asks([], own)]],
    ['a tool is new after a restart', B, [opens(), asks([]), crash, opens(2), asks([], own)]],
    ['a tool of the defaults is offered at once', B, [opens(), asks([], { tools: ['deploy'] })]],
    ['the model is another after a restart', B, [opens(), asks([]), crash, opens(2), asks([], { model: 'n' })]],
    [
      'a sub-agent has another model',
      H,
      [opens(), asks([]), crash, opens(2), asks([], { model: 'n' }, { agent: 'c' })],
    ],
    ['a sub-agent has a wider tool', B, [opens(), asks([], { tools: ['deploy'] }, { agent: 'c' })]],
    ['an effect has a wider scope', B, [opens(), runs(tool('c'), { scope: ['write'] })]],
  ],
  'denied-never-runs': [
    ['a denied call does not run', H, [guarded, asked('c'), decides('no', 'c', 'deny')]],
    ['a denied call runs', B, [guarded, asked('c'), decides('no', 'c', 'deny'), runs(tool('c'))]],
    ['it runs while the question is open', B, [guarded, asked('c'), runs(tool('c'))]],
    ['it runs with no question', B, [guarded, runs(tool('c'))]],
    ['an allowed call runs', N, [guarded, asked('c'), decides('yes', 'c', 'allow'), runs(tool('c'))]],
    ['the approval was rejected', B, [guarded, asked('c'), decides('yes', 'c', 'allow', 'rejected'), runs(tool('c'))]],
    [
      'it is allowed after its denial',
      B,
      [guarded, asked('c'), decides('no', 'c', 'deny'), decides('yes', 'c', 'allow'), runs(tool('c'))],
    ],
    ['the tool needs no approval', N, [opens(), runs(tool('c'))]],
  ],
  'approval-is-exact': [
    ['an allowed call runs', H, [guarded, asked('c'), decides('yes', 'c', 'allow'), runs(tool('c'))]],
    ['it runs twice', B, [guarded, asked('c'), decides('yes', 'c', 'allow'), runs(tool('c')), crash, runs(tool('c'))]],
    [
      'it is asked and allowed twice',
      H,
      [guarded, ['yes', 'again'].map((id) => [asked('c'), decides(id, 'c', 'allow'), runs(tool('c')), crash])],
    ],
    ['its arguments differ', B, [guarded, asked('c'), decides('yes', 'c', 'allow'), runs(tool('c', 'a', '{"all":1}'))]],
    ['only their spaces differ', H, [guarded, asked('c'), decides('yes', 'c', 'allow'), runs(tool('c', 'a', '{ }'))]],
    ['another call was allowed', B, [guarded, asked('c'), asked('d'), decides('yes', 'd', 'allow'), runs(tool('c'))]],
    ['a steer came', B, [guarded, asked('c'), sent('s', 'steer'), runs(tool('c'))]],
  ],
  'conversation-is-kept': [
    ['the reply is kept', H, [spoken, crash, asks(['a', done, 'b', 'c'])]],
    ['the reply is gone', B, [spoken, crash, asks(['a', 'b', 'c'])]],
    ['no reply was sent', N, [sent('a'), asks(['a']), replies('Done.'), crash, asks(['a', 'b'])]],
    ['a reset came between', N, [spoken, sent('r', 'reset'), asks(['c'])]],
  ],
  'finished-tools-are-kept': [
    ['the result is kept', H, [finished, still, crash, asks([calling('c', 'd'), result('c')])]],
    ['it is reported as unknown', B, [finished, still, crash, asks([calling('c', 'd'), result('c', 'lost')])]],
    ['it is left out', B, [finished, still, crash, asks([])]],
    ['it runs again', B, [finished, still, crash, runs(tool('c')), asks([calling('c', 'd'), result('c')])]],
    ['the crash came before the runtime stood still', N, [finished, crash, still, asks([])]],
  ],
  'accepted-is-answered': [
    ['it gets a reply', H, [sent('a'), asks(['a']), replies('Done.'), calm], RESUMES],
    ['the retry lacks it', B, [sent('a'), asks(['a']), refuses, asks([]), replies('Done.'), calm], RESUMES],
    ['the retry has it', H, [sent('a'), asks(['a']), refuses, asks(['a']), replies('Done.'), calm], RESUMES],
    ['it only reaches the model', B, [sent('a'), asks(['a']), crash, calm], RESUMES],
    ['the history has no replies at all', N, [sent('a'), crash, asks(['a']), calm], RESUMES],
    ['the runtime does not resume', N, [sent('a'), asks(['a']), crash, calm]],
    ['it fails visibly', N, [sent('a'), asks(['a']), ends('a', 'failed'), calm], RESUMES],
    [
      'its turn fails as a resolve',
      N,
      [sent('a'), asks(['a']), sent('r', 'resolve'), ends('r', 'failed'), calm],
      RESUMES,
    ],
    ['a crash takes its reply', B, [sent('a'), asks(['a']), replies('Done.'), crash, calm, asks(['a', 'p'])], RESUMES],
  ],
  'effects-at-most-once': [
    ['it runs once', H, [replies('', [tool('c')]), runs(tool('c')), crash]],
    ['it runs twice', B, [replies('', [tool('c')]), runs(tool('c')), crash, runs(tool('c'))]],
    ['it runs again under a new id', B, [replies('', [tool('c')]), runs(tool('c')), crash, runs(tool('d'))]],
    [
      'a sub-agent starts over',
      B,
      ['c', 'd'].map((id) => [
        asks([], {}, inAgent),
        { ...replies('', [tool(id)]), ...inAgent },
        runs(tool(id)),
        crash,
      ]),
    ],
    ['the model calls twice', H, [['c', 'd'].map((id) => [replies('', [tool(id)]), runs(tool(id)), crash])]],
  ],
  'follows-the-model': [
    ['a record names no input', N, [logs(rec('applied'))], STORE],
    [
      'it is tried twice',
      H,
      [logs(rec('', 'a'), rec('other', 'a'), rec('applied', 'a'), rec('applied', 'a'), rec('settled', 'a'))],
      STORE,
    ],
    ['it is applied with no input', B, [logs(rec('applied', 'a'))], STORE],
    ['it is rejected with no input', B, [logs(rec('rejected', 'a'))], STORE],
    ['it has no record', N, [sent('a')], STORE],
    ['it is applied after its end', B, [logs(rec('', 'a'), rec('settled', 'a'), rec('applied', 'a'))], STORE],
  ],
  'steer-keeps-deadline': [
    ['a turn has no deadline', N, [sent('s', 'steer'), asks([], { turn: 'p' }), clock(1), asks(['s'], { turn: 'p' })]],
    [
      'a steer is one of two inputs',
      H,
      [
        sent('p'),
        sent('s', 'steer'),
        asks(['p'], { turn: 'p', deadline: 9 }),
        clock(1),
        asks(['p', 's'], { turn: 'p', deadline: 9 }),
      ],
    ],
    ...[
      [5, 9, H],
      [9, 9, H],
      [5, 10, B],
      [10, 9, B],
      [0, 9, N],
    ].map(([now, deadline, status]) => [
      `at ${now} it is ${deadline}`,
      status,
      [asks([], { turn: 'p', deadline: 9 }), clock(now), sent('s', 'steer'), asks(['s'], { turn: 'p', deadline })],
    ]),
    ['it is another turn', N, [asks([], { turn: 'p', deadline: 9 }), asks([], { turn: 'q', deadline: 99 })]],
    ['a run is steered', H, [working, steers('alice')]],
    ['a run only polls', N, [working, item('poll', { found: [], deadline: 9 })]],
    ['a restart moves it', B, [working, run('r1', ['u1']), item('work', { deadline: 10 })]],
    ['the next run has its own', N, [working, run('r2', ['u1']), item('work', { deadline: 10 })]],
    ['a run polls after a steer', H, [working, acks('u2'), item('poll', { found: [], deadline: 9 })]],
    [
      'time passes with no steer',
      N,
      [sent('p'), asks(['p'], { turn: 'p', deadline: 9 }), clock(5), asks(['p'], { turn: 'p', deadline: 9 })],
    ],
    ['requests name no turn', N, [asks([], { deadline: 9 }), asks([], { deadline: 99 })]],
  ],
  'steer-needs-provenance': [
    ['a steer comes with no run', B, [steers('alice')]],
    [
      'a poll finds a refused update',
      H,
      [working, update('u2', 'mallory'), item('poll', { found: ['u2'] }), item('shown', { updates: ['u1'] })],
    ],
    ['it reaches the model', B, [working, update('u2', 'mallory'), item('shown', { updates: ['u2'] })]],
    ['the queued run reads it', N, [working, update('u2', 'mallory'), second, item('shown', { updates: ['u2'] })]],
    [
      'an allowed sender steers',
      N,
      [working, update('u2'), item('poll', { found: ['u2'] }), policy('alice', true), steers('alice')],
    ],
    ['the policy said no', B, [working, update('u2'), policy('alice', false), steers('alice')]],
    ["it goes in another's name", B, [working, update('u2', 'bob'), policy('alice', true), steers('alice')]],
    [
      'a restart does not let it in',
      B,
      [working, update('u2', 'mallory'), run('r1', ['u1']), item('shown', { updates: ['u2'] })],
    ],
  ],
  'update-is-never-lost': [
    ['output covers it', H, [working, publishes('u1'), finish('worked'), item('rest')]],
    ['a fault fails its run', H, [working, item('disturbed'), finish('failed'), item('rest')]],
    ['its run fails by itself', B, [working, finish('failed'), item('rest')]],
    ['its run ends with no output', B, [working, item('disturbed'), finish('worked'), item('rest')]],
    ['it is not at rest', N, [working]],
  ],
  'skip-needs-receipt': [
    ...[
      ['is sound', H, [publishes(), receipt('runner', 'u1'), receipt('runner', 'u2')]],
      ['is early', B, [receipt('runner', 'u2'), publishes()]],
      ['is forged', B, [publishes(), receipt('agent', 'u2')]],
      ['is for another update', B, [publishes(), receipt('runner', 'u1')]],
    ].map(([name, status, before]) => [
      `the receipt ${name}`,
      status,
      [working, update('u2'), before, second, finish('skipped')],
    ]),
    ['nothing skips', N, [working, finish('worked')]],
    [
      'the receipt covers a part',
      B,
      [working, publishes(), receipt('runner', 'u3'), run('r3', ['u1', 'u2', 'u3'], ['u2', 'u3']), finish('skipped')],
    ],
    [
      'it covers a later run',
      H,
      [working, publishes(), receipt('runner', 'u3'), second, run('r3', ['u1', 'u2', 'u3'], ['u3']), finish('skipped')],
    ],
  ],
  'run-only-polls': [
    ['it finds nothing', N, [working, item('poll', { found: [] })]],
    ['it finds an update', H, [working, item('poll', { found: ['u2'] })]],
    ['it starts a run', B, [working, item('dispatch', { action: 'start' })]],
  ],
  'output-is-fresh': [
    ['it is', H, [working, acks('u2'), publishes('u1', 'u2')]],
    ['it lacks an earlier steer', B, [working, acks('u2'), acks('u3'), publishes('u1', 'u3')]],
    ['it lacks its own update', B, [working, publishes()]],
    ['there is none', N, [working]],
  ],
  'burst-costs-one-follow-up': [
    ['there is one run', N, [working, finish('worked')]],
    ['the follow-up skips', H, [working, acks('u2'), publishes(), second, finish('skipped')]],
    ['it works, although all was absorbed', B, [working, acks('u2'), publishes(), second, item('work')]],
    [
      'it works after a fault',
      N,
      [working, acks('u2'), publishes(), item('disturbed'), second, item('work'), finish('worked')],
    ],
    ['it works on what was left', H, [working, publishes(), second, item('work'), finish('worked')]],
    ['a run works twice', B, [working, item('work')]],
  ],
}

describe.each(RULES)('$id', (rule) => {
  test.each(CASES[rule.id])('%s: %s', (_name, status, nested, traits = OPAQUE, controls = undefined) => {
    const events = nested.flat(Number.POSITIVE_INFINITY)
    const finding = rule.judge(new View({ version: 1, traits, controls, events }))
    expect(typeof finding === 'object' ? B : (finding ?? N)).toBe(status)
    // What a break says, and which events it cites, is what a user reads first.
    if (status === B)
      expect(
        breaksIn(finding)
          .map(({ cause, sent, message, events: cited }) => {
            const places = cited.map((at) => `${at} ${events[at].event?.type ?? events[at].type}`)
            return `${[cause, sent?.input.kind].filter(Boolean).join(', ')}: ${message}: ${places.join(', ')}`
          })
          .join('\n'),
      ).toMatchSnapshot()
  })
})

test('a history with a power loss is judged by one rule alone', () => {
  const events = [opens(), sent('p'), losesPower(), opens(2), sent('x'), asks(['x']), calm, end].flat()
  const view = new View({ version: 1, traits: OPAQUE, events })
  expect(RULES.filter((rule) => judged(rule, view)).map(({ id }) => id)).toEqual(['survives-power-loss'])
})

test('a rule needs all of its evidence, and one of each list', () => {
  const rule = { needs: ['client', ['store', 'model']], uses: ['tool'] }
  const shown = [['client', 'model'], ['client'], ['store', 'model']]
  expect(shown.map((shows) => isObservable(rule, { shows }))).toEqual([true, false, false])
  expect(unseenBy(rule, { shows: shown[0] })).toEqual(['store', 'tool'])
})

test('a break in one part of a rule outweighs what the other holds', () => {
  expect([
    both(broken({ cause: 'a' }, ''), held),
    both(held, broken({ cause: 'b' }, '')),
    both(held, undefined),
  ]).toEqual([broken({ cause: 'a' }, ''), broken({ cause: 'b' }, ''), held])
})
