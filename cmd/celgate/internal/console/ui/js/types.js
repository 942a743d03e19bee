// The console's JSON, as far as the page reads it. ../../api.go says what each key means.

/**
 * @typedef {{sessions: Session[], total: number, now: string, digest: string, policy_error?: string, log_problem?: string}} Sessions
 * @typedef {{id: string, last_seen: string, turn: number, released: boolean, message?: string, cwd?: string,
 *   calls: number, asked: number, denied: number, meters: Meter[]}} Session
 * @typedef {{counter: string, per: string, window?: string, shared?: boolean, shadow?: boolean, count: number,
 *   tier?: string, limit?: number, bands: Band[]}} Meter
 * @typedef {{tier: string, action: string, from: number, to?: number}} Band
 *
 * @typedef {{items: Item[], cursor: string, reset: boolean}} Feed
 * @typedef {{key: string, time: string, session: string, type: string, tool?: string, text?: string, from?: string,
 *   outcome?: string, effect?: string, reason?: string, notice?: string, rules?: string[],
 *   counts?: Record<string, number>, turn?: number, released?: boolean, error?: string}} Item
 *
 * @typedef {{cards: Card[], cursor: string, reset: boolean}} Cards
 * @typedef {{key: string, status: string, session: string, started: string, tool: string, command: string, cwd?: string,
 *   escalate_to?: string, justification?: string, reason?: string, rules?: string[], review?: Review,
 *   ask_id?: string, answer?: string, ran?: boolean, tool_error?: string}} Card
 * @typedef {{would?: string, verdict?: string, risk?: string, authorization?: string, prohibited?: boolean, reason?: string,
 *   error?: string, model?: string, attempts?: number, checks?: FactCheck[], probes?: Probe[], input_tokens?: number,
 *   cached_tokens?: number, output_tokens?: number, queued_ns?: number, duration_ns?: number}} Review
 * @typedef {{tool: string, path: string, bytes?: number, error?: string}} FactCheck
 * @typedef {{kind: string, target: string, report?: string, unavailable?: boolean}} Probe
 *
 * @typedef {{asks: Ask[], total: number, problem?: string}} Pending
 * @typedef {{ask_id: string, session: string, tool: string, args: string, command: string, cwd?: string,
 *   escalate_to?: string, outcome: string, reason?: string, time: string}} Ask
 *
 * @typedef {{digest: string, layers: string[], error?: string, text: string, outline: {locks?: string[]}}} Policy
 * @typedef {{id: string, position?: {file: string, line?: number}}} Rule
 * @typedef {{text: string, depth?: number, effect: string, rule?: Rule, why?: string}} Command
 * @typedef {{outcome: string, effect?: string, counts?: Record<string, number>, notice?: string, reason?: string,
 *   rule_errors?: string[], applied?: Rule[], whitelist?: string, explanation: {opaque?: string, commands?: Command[],
 *   writes?: string[], writes_complete: boolean, hosts?: string[]}}} Check
 *
 * @typedef {{digest: string, first_seen?: string, current?: boolean}} Version
 * @typedef {{direction: string, headline: string, totals: string, legend?: string[], changes: Change[] | null}} Diff
 * @typedef {{section: string, id: string, kind: string, fields?: FieldChange[], reaches?: string[], sensitive?: boolean,
 *   direction: string, proof?: string, why?: string, witnesses?: {direction: string, summary: string}[]}} Change
 * @typedef {{name: string, old?: string, new?: string}} FieldChange
 *
 * @typedef {{settings: Setting[], file: string, warnings?: string[]}} Settings
 * @typedef {string | boolean | string[]} SettingValue
 * @typedef {{name: string, label: string, help: string, kind: string, choices?: string[], value: SettingValue,
 *   origin?: string, locked?: boolean, overridden?: boolean}} Setting
 */
