// One card for each escalation, which opens to its review.

const FEW_CARDS = 8;
const MOST_CARDS = 100;

/** @type {Record<string, [label: string, tone: string]>} */
const STATUSES = {
  requested: ['requested', 'quiet'],
  reviewing: ['reviewing', 'quiet.busy'],
  observing: ['observing', 'quiet'],
  awaiting: ['awaiting a person', 'ask'],
  allowed: ['allowed', 'allow'],
  denied: ['denied', 'deny'],
  cancelled: ['cancelled', 'quiet'],
  unavailable: ['unavailable', 'deny'],
  tool_error: ['ran with a tool error', 'ask'],
};

/** @type {Record<string, string>} */
const RISK_TONES = { low: 'pass', medium: 'ask', high: 'deny', critical: 'deny' };

const cardsView = { all: false, cursor: '', cards: /** @type {Card[]} */ ([]) };

function setUpCards() {
  byId('more-cards').onclick = () => {
    cardsView.all = !cardsView.all;
    showCards();
  };
}

async function pollCards() {
  const answer = /** @type {Cards} */ (await api(`cards?${new URLSearchParams({ after: cardsView.cursor })}`));
  const changed = new Map(answer.cards.map((card) => [card.key, card]));
  const known = answer.reset ? [] : cardsView.cards;
  const added = answer.cards.filter((card) => !known.some(({ key }) => key === card.key));
  cardsView.cards = [...added, ...known.map((card) => changed.get(card.key) ?? card)]
    .sort((a, b) => Date.parse(b.started) - Date.parse(a.started))
    .slice(0, MOST_CARDS);
  cardsView.cursor = answer.cursor;
  showCards();
}

function showCards() {
  const { all, cards } = cardsView;
  const open = new Set([...byId('cards').querySelectorAll('[open]')].map((row) => drawn.get(row)?.key));
  const shown = cards.filter((card, i) => all || i < FEW_CARDS || open.has(card.key));
  showList(byId('cards'), shown, (card) => card.key, cardRow);
  byId('more-cards').hidden = cards.length <= FEW_CARDS;
  update(byId('more-cards'), all ? 'Show fewer' : `Show all ${cards.length}`);
}

/** @param {Card} card */
function cardRow(card) {
  const [label, tone] = STATUSES[card.status];
  const review = card.review ?? {};
  return el('details',
    el('summary', badge(label, tone), el('code.clip.command', oneLine(card.command)), clock(card.started)),
    el('div.body', commandBlock(card.command), facts({
      Justification: card.justification,
      Risk: review.risk && badge(review.risk, RISK_TONES[review.risk]),
      Authorization: dotted(review.authorization, review.prohibited && 'the person ruled this out'),
      Reviewer: review.reason,
      'If enforced': review.would,
      Failure: review.error,
      Gate: card.status !== 'allowed' && card.reason,
      'Fact checks': [...(review.checks ?? []).map(factCheckLine), ...(review.probes ?? []).map(probeLine)],
      Person: card.answer,
      'Tool error': card.tool_error,
      Call: dotted(card.tool, sessionName(card.session), card.cwd, card.escalate_to && `to ${card.escalate_to}`, card.ran && 'ran'),
      Rules: chips(card.rules),
      Time: review.duration_ns && dotted(
        duration(review.duration_ns),
        (review.queued_ns ?? 0) >= 1e8 && `${duration(review.queued_ns ?? 0)} of it queued`,
        (review.attempts ?? 0) > 1 && `${review.attempts} attempts`,
        review.model),
      Tokens: dotted(
        review.input_tokens && `${review.input_tokens} in`,
        review.cached_tokens && `${review.cached_tokens} of them cached`,
        review.output_tokens && `${review.output_tokens} out`),
    })));
}

/** @param {FactCheck} check */
const factCheckLine = ({ tool, path, bytes = 0, error }) =>
  el('div', el('code', `${tool} ${path}`), el('span.muted', ` ${error ?? plural(bytes, 'byte')}`));

/** @param {Probe} probe */
const probeLine = ({ kind, target, report, unavailable }) =>
  el('div', el('code', `${kind} ${target}`), el('span.muted', ` ${report ?? (unavailable ? 'unavailable' : '')}`));
