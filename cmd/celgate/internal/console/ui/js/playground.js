// Explains a typed command, as `celgate check` does.

function setUpPlayground() {
  const explain = () => showLoaded(byId('explanation'), async () => {
    const question = { command: field('command').value, shell: field('shell').value, cwd: field('cwd').value.trim() };
    return checkView(await api('explain', question));
  });
  onSubmit('question', explain);
  byId('command').onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    /** @type {HTMLFormElement} */ (byId('question')).requestSubmit();
  };
}

/** @param {Rule} rule */
function ruleLine({ id, position }) {
  const place = position && [position.file, position.line].filter(Boolean).join(':');
  return el('div', el('code', id), place && el('span.muted', ` ${place}`));
}

/** @param {Check} check */
function checkView(check) {
  const { opaque, commands = [], writes, writes_complete, hosts } = check.explanation;
  return [
    el('div.card', facts({
      Outcome: badge(check.outcome),
      Effect: effectName(check.effect),
      Reason: check.reason,
      Notice: check.notice,
      'Not analysed': opaque,
      Writes: writes && [...(chips(writes) ?? []), !writes_complete && el('span.muted', 'and perhaps more')],
      Hosts: chips(hosts),
      Counts: countsText(check.counts),
      Rules: check.applied?.map(ruleLine),
      'Rule errors': check.rule_errors?.map((error) => el('div', error)),
    })),
    commands.length > 0 && el('div.rows', commands.map((command, i) => commandRow(command, commands[i + 1]))),
    check.whitelist && el('div.card', el('p', 'If it only reads, add this to your policy:'), wideText(check.whitelist, 'Policy text')),
  ];
}

/**
 * @param {Command} command
 * @param {Command} [next]
 */
function commandRow({ text, depth = 0, effect, rule, why }, next) {
  // "sudo rm x" is read-only in itself, but to say so would mislead.
  const onlyWraps = effect === 'read_only' && (next?.depth ?? 0) > depth;
  return el('div.part',
    onlyWraps ? badge('wrapper', 'quiet') : badge(effectName(effect) ?? '', effect === 'read_only' ? 'pass' : 'ask'),
    el('div',
      el('code.command', el('span.muted', '└ '.repeat(depth)), text),
      el('div.muted', why ?? (rule && ruleLine(rule)))));
}
