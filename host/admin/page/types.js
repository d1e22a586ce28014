// The shapes of the API's replies, as openapi.json gives them. For the type checker only.

/**
 * @typedef {{id: number, kind: string, size: number, deployed: string}} Version
 * @typedef {{errors: number, warnings: number, infos: number}} Tally
 * @typedef {{version: Version, namespace: string, display_name: ?string, started: string,
 *   start_ms: number, check: ?Tally}} Running
 * @typedef {{name: string, path: string, state: string, activity: ?string, error: ?string,
 *   running: ?Running, versions: Version[], counters: Record<string, number>}} App
 * @typedef {{version: string, jdk: number, base: string, apps_scheme: string, apps_port: number,
 *   heap_used: number, heap_max: number, classes: number}} Host
 * @typedef {{serial: number, time: string, level: string, text: string}} LogRecord
 *
 * @typedef {{id: string, name: ?string, kind: string}} LoaderName
 * @typedef {{name: string, path: string, library: ?string, version: ?string}} Source
 * @typedef {{classes_loaded: number, classes_available: ?number}} Usage
 * @typedef {{provider: LoaderName, imports: {name: string, version: ?string}[]}} Wire
 * @typedef {LoaderName & Usage & {policy: ?string, type: ?string, app: ?string, stopped: boolean,
 *   sources: (Source & Usage)[], wires: Wire[], children: Loader[]}} Loader
 * @typedef {{root: Loader, bundles: {file: string, error: ?string}[],
 *   bundles_refused: ?string}} Tree
 *
 * @typedef {{loader: LoaderName, source: ?Source, why: string, outcome: string}} Step
 * @typedef {{name: string, winner: ?Step, shadowed: Step[], steps: Step[], phase?: ?string}} LookUp
 *
 * @typedef {{offset: number, line: number, mnemonic: string, operands: string,
 *   locals: ?string[], stack: ?string[]}} Instruction
 * @typedef {{instructions: Instruction[],
 *   handlers: {start: number, end: number, handler: number, catches: string}[]}} Code
 * @typedef {{modifiers: string, signature: string, instruction_count: number, fault: ?string,
 *   code: ?Code}} Method
 * @typedef {{name: string, modifiers: string, class_file_version: number, super: ?string,
 *   interfaces: string[], methods: Method[], fault: ?string,
 *   fields: {modifiers: string, type: string, name: string, prepared: ?string}[]}} Listing
 *
 * @typedef {Source & {loader: LoaderName}} Jar
 * @typedef {{gets: Jar, class: ?string, shadowed: Jar[]}} Cell
 * @typedef {{apps: string[], libraries: Record<string, Record<string, Cell>>}} Matrix
 *
 * @typedef {{severity: string, error: string, from: ?string, target: ?string, message: string,
 *   from_jar: ?string, target_jar: ?string, fitting_jar: ?string, path: string[], count: number,
 *   accepted: boolean}} Finding
 * @typedef {Tally & {classes: number, findings: Finding[], pending?: boolean}} Report
 *
 * @typedef {{id: number, name: string, stopped: string, classes: number, leaked: boolean}} Stopped
 * @typedef {{loaders: Stopped[], collected: number}} Leaks
 * @typedef {{name: string, state: string, app: ?string, stack: string[]}} Thread
 *
 * What a view is given: the element to fill, the app and further part of its URL, its query, and a
 * signal that fires when the user leaves.
 * @typedef {{into: HTMLElement, app: string, rest: string, query: URLSearchParams,
 *   signal: AbortSignal}} Visit
 */

export {};
