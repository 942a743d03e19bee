// The calls that wait for the person, and their answers.

/** How long the buttons of an ask that has just come or moved ignore a click, in ms. */
const SETTLE_TIME = 600;

/** How long an ask stays after it has ended, in ms. */
const LINGER_TIME = 3000;

/**
 * @typedef {object} AskRow
 * @property {Ask} ask
 * @property {'waiting' | 'sending' | 'approved' | 'refused' | 'gone'} state
 * @property {number} [endedAt]
 * @property {string} [error]
 */

/** @type {Map<string, AskRow>} In order of arrival, so that a new ask moves no other. */
const askRows = new Map();

/** @type {WeakMap<Element, {bottom: number, since: number}>} Where each ask's buttons are, and since when. */
const askPlaces = new WeakMap();

/** @param {Ask} ask */
const askKey = (ask) => JSON.stringify([ask.session, ask.ask_id, ask.time]);

async function pollAsks() {
  const { asks, total, problem } = /** @type {Pending} */ (await api('pending'));
  const keys = new Set(asks.map(askKey));
  for (const [key, row] of askRows) {
    if (row.state === 'waiting' && !keys.has(key)) endAsk(row, 'gone');
  }
  for (const ask of asks) {
    const row = askRows.get(askKey(ask));
    if (!row || row.state === 'gone') askRows.set(askKey(ask), { ask, state: 'waiting' });
  }
  showAsks();
  byId('waiting').hidden = total === 0;
  update(byId('waiting'), String(total));
  update(byId('asks-more'), total > asks.length && `the latest ${asks.length} of ${total}`);
  document.title = total > 0 ? `(${total}) celgate` : 'celgate';
  return problem;
}

/**
 * @param {AskRow} row
 * @param {AskRow['state']} state
 */
function endAsk(row, state) {
  row.state = state;
  row.endedAt = performance.now();
}

function showAsks() {
  const now = performance.now();
  for (const [key, { endedAt }] of askRows) {
    if (endedAt && now - endedAt > LINGER_TIME) askRows.delete(key);
  }
  showList(byId('asks'), [...askRows.values()], (row) => askKey(row.ask), askCard);
  for (const card of byId('asks').children) hasSettled(card);
}

/**
 * Notes where an ask is, and tells whether it has been there for long enough to have been aimed at.
 * @param {Element} card
 */
function hasSettled(card) {
  const bottom = card instanceof HTMLElement ? card.offsetTop + card.offsetHeight : 0;
  const place = askPlaces.get(card);
  if (place?.bottom === bottom) return performance.now() - place.since > SETTLE_TIME;
  askPlaces.set(card, { bottom, since: performance.now() });
  return false;
}

/** @param {AskRow} row */
function askCard({ ask, state, error }) {
  const denied = ask.outcome === 'deny';
  const word = { waiting: '', sending: 'Sending…', approved: 'Approved, for one try.', refused: 'Refused.', gone: 'No longer waiting.' };
  /**
   * @param {string} selector
   * @param {string} label
   * @param {boolean} approve
   */
  const choice = (selector, label, approve) => {
    // A disabled button would lose the focus.
    const element = attrs(el(selector, label), { 'aria-disabled': String(state !== 'waiting') });
    element.onclick = (event) => {
      const card = /** @type {Element} */ (event.currentTarget).closest('article');
      const byKeyboard = event.detail === 0;
      if (byKeyboard || (card && hasSettled(card))) answerAsk(askKey(ask), approve);
    };
    return element;
  };
  return el(`article.card.held.${denied ? 'deny' : 'ask'}.${state}`,
    el('div.line',
      denied ? badge('denied', 'deny') : badge('asks', 'ask'),
      el('span.clip', el('b', ask.tool), el('span.muted', ` in ${sessionName(ask.session)}`)),
      el('span.aside', clock(ask.time))),
    commandBlock(ask.command),
    ask.args.endsWith('…') && el('p.note.deny', 'This is only the start of the call. Approving lets all of it through.'),
    el('div.answer',
      facts({
        Why: ask.reason,
        Grants: ask.escalate_to && ['leaving the sandbox, for ', el('code', ask.escalate_to)],
        Folder: ask.cwd && el('code', ask.cwd),
      }),
      el('div.toolbar',
        attrs(el('span.word', word[state]), { role: 'status' }),
        choice('button.refuse', 'Refuse', false),
        choice('button.approve.primary', denied ? 'Approve anyway' : 'Approve once', true))),
    error && failureNote(error));
}

/**
 * @param {string} key
 * @param {boolean} approve
 */
async function answerAsk(key, approve) {
  if (askRows.get(key)?.state !== 'waiting' || !(await becomeAdmin())) return;
  const row = askRows.get(key);
  if (row?.state !== 'waiting') return; // it ended while the dialog was open
  row.state = 'sending';
  row.error = undefined;
  showAsks();
  try {
    await api('answer', { session: row.ask.session, ask_id: row.ask.ask_id, approve });
    endAsk(row, approve ? 'approved' : 'refused');
  } catch (error) {
    row.state = 'waiting';
    row.error = messageOf(error);
  }
  showAsks();
}
