// The policy in force: its layers, its digest and all that it says.

function loadPolicy() {
  showLoaded(byId('policy'), async () => policyView(await api('policy')));
}

/** @param {Policy} policy */
function policyView(policy) {
  const contents = policy.text.slice(policy.text.indexOf('\n\n') + 1).trim(); // the first paragraph repeats the card above
  return [
    el('div', policy.error && el('div.note.deny',
      el('b', 'The last edit did not load. The policy below is still in force.'), wideText(policy.error, 'The error'))),
    el('div.card', facts({
      Digest: el('code', policy.digest),
      Layers: [el('ol.layers', policy.layers.map((layer) => el('li', el('code.chip', layer)))),
        el('span.aside', 'A later layer wins, except over what is locked.')],
      Locked: chips(policy.outline.locks),
    })),
    el('div.card', wideText(contents, 'Settings, variables and rules')),
  ];
}

/**
 * Text in columns, which scrolls sideways by itself rather than wrap.
 * @param {string} text
 * @param {string} label
 */
const wideText = (text, label) => attrs(el('pre.wide', text), { tabindex: 0, role: 'region', 'aria-label': label });
