// The feed of decisions, and its filters.

const MOST_ITEMS = 100;

const feedView = {
  /** The session that the feed is narrowed to. */
  session: /** @type {string | undefined} */ (undefined),
  /** The filters that items and cursor belong to. */
  query: '',
  cursor: '',
  items: /** @type {Item[]} */ ([]),
};

function setUpFeed() {
  onSubmit('filters', refilter);
  byId('filters').oninput = refilter;
  byId('all-sessions').onclick = () => {
    chooseSession(undefined);
    byId('filter-text').focus();
  };
}

/** @param {string | undefined} id */
function chooseSession(id) {
  feedView.session = id;
  byId('all-sessions').hidden = id === undefined;
  fill(byId('all-sessions'), el('span.clip', `Only ${sessionName(id ?? '')}`), el('b', 'Show all'));
  showSessions();
  refilter();
}

function refilter() {
  pollFeed().catch(() => {}); // the next poll meets the same error, and reports it
}

function feedQuery() {
  const query = new URLSearchParams(field('filter-kind').value);
  const text = field('filter-text').value.trim();
  const rule = field('filter-rule').value.trim();
  if (text) query.set('q', text);
  if (rule) query.set('rule', rule);
  if (feedView.session !== undefined) query.set('session', feedView.session);
  return query.toString();
}

async function pollFeed() {
  const query = feedQuery();
  const { cursor } = feedView;
  const after = query === feedView.query ? cursor : '';
  const answer = /** @type {Feed} */ (await api(`feed?${new URLSearchParams({ after })}&${query}`));
  const overtaken = query !== feedQuery() || (after !== '' && (query !== feedView.query || cursor !== feedView.cursor));
  if (overtaken) return;

  const list = byId('feed');
  if (query !== feedView.query) list.replaceChildren();
  list.dataset.empty = query ? 'Nothing matches these filters.' : 'No decisions yet. Each call shows here as the gate decides it.';
  const items = [...answer.items, ...(answer.reset ? [] : feedView.items)].slice(0, MOST_ITEMS);
  Object.assign(feedView, { query, cursor: answer.cursor, items });
  showList(list, items, (item) => item.key, feedRow);
}

/** @param {Item} item */
function feedBadge({ type, outcome, from, released }) {
  if (type === 'answer') return outcome === 'deny' ? badge('refused', 'deny') : badge('approved', 'allow');
  if (type === 'result') return badge('failed', 'ask');
  if (type === 'message') return released ? badge('release', 'allow') : badge(from ?? 'user', 'quiet');
  return outcome ? badge(outcome) : badge(type, 'quiet');
}

/** @param {Item} item */
function feedRow(item) {
  const isCall = item.type === 'call' || item.type === 'approval';
  const text = item.text ?? '';
  return el('details',
    el('summary',
      feedBadge(item),
      isCall ? el('code.clip.command', el('span.muted', `${item.tool ?? ''} `), oneLine(text)) : el('span.clip', oneLine(text)),
      item.counts && el('span.aside.counts', countsText(item.counts)),
      clock(item.time)),
    el('div.body', text && (isCall ? commandBlock(text) : el('pre', text)), facts({
      Reason: item.reason,
      Notice: item.notice,
      Error: item.error,
      Effect: effectName(item.effect),
      Counts: countsText(item.counts),
      Rules: chips(item.rules),
      Session: dotted(sessionName(item.session), item.turn && `turn ${item.turn}`),
      Event: dotted(item.type, dateTime(item.time)),
    })));
}
