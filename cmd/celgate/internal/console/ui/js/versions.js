// The difference between two versions of the policy that the log holds.

function setUpVersions() {
  byId('compare').onchange = () => {
    fill(byId('diff'), el('p.empty', 'Comparing…'));
    showLoaded(byId('diff'), compareVersions);
  };
}

/** Lists the versions, and compares the one in force with the one before it. */
function loadVersions() {
  if (!byId('diff').hasChildNodes()) fill(byId('diff'), el('p.empty', 'Comparing…'));
  showLoaded(byId('diff'), async () => {
    const { versions } = /** @type {{versions: Version[]}} */ (await api('versions'));
    byId('compare').hidden = versions.length < 2;
    if (versions.length < 2) {
      return el('p.empty', 'The log holds one version so far. Once the policy changes, you can see here what got looser or stricter.');
    }
    const current = versions.find((version) => version.current) ?? versions[0];
    const before = versions.find((version) => version !== current) ?? current;
    for (const [id, chosen] of Object.entries({ 'old-version': before, 'new-version': current })) {
      fill(byId(id), versions.map(versionOption));
      field(id).value = chosen.digest;
    }
    return compareVersions();
  });
}

/** @param {Version} version */
function versionOption({ digest, first_seen, current }) {
  return attrs(el('option', dotted(shortDigest(digest), first_seen && dateTime(first_seen), current && 'in force')), { value: digest });
}

async function compareVersions() {
  const query = new URLSearchParams({ old: field('old-version').value, new: field('new-version').value });
  const diff = /** @type {Diff} */ (await api(`diff?${query}`));
  return [
    el(`div.note.${diff.direction}`, el('b', diff.headline), el('div', diff.totals)),
    ...(diff.changes ?? []).map(changeCard),
    ...(diff.legend ?? []).map((line) => el('p.aside', line)),
  ];
}

/** @param {Change} change */
function changeCard(change) {
  return el('article.card',
    el('h3',
      badge(dotted(change.direction, change.proof), change.direction),
      el('code', [change.section, change.id].filter(Boolean).join('.')),
      el('span.aside', change.kind),
      change.sensitive && badge('affects the reviewer', 'allow')),
    change.fields && el('pre', change.fields.flatMap(fieldLines)),
    change.why && el('p', change.why),
    change.witnesses?.map(({ direction, summary }) => el('p', badge(direction), ' ', summary)),
    change.reaches && el('p.aside', `Reaches ${change.reaches.join(', ')}`));
}

/** @param {FieldChange} change */
function fieldLines(change) {
  const label = change.name === 'value' ? '' : `${change.name}: `;
  return [change.old && el('del', `- ${label}${change.old}`), change.new && el('ins', `+ ${label}${change.new}`)];
}
