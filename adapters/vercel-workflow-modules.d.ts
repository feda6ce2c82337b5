// What the workflow imports. These are installed with the runtime, and are not among our dependencies.
declare module '@ai-sdk/workflow'
declare module 'ai'
declare module 'workflow'
