// The reviewer's settings. Only those that the person changed are saved.

/** @type {Setting[]} The settings as the form last showed them. */
let settingsShown = [];

function setUpSettings() {
  onSubmit('settings-form', saveSettings);
  byId('settings').oninput = () => fill(byId('saved'));
}

async function loadSettings() {
  try {
    showSettings(await api('settings'), editedSettings());
  } catch (error) {
    fill(byId('saved'), failureNote(error));
  }
}

/**
 * @param {Settings} answer
 * @param {Record<string, SettingValue>} edits What the person has typed, and keeps.
 */
function showSettings({ settings, file }, edits) {
  settingsShown = settings;
  update(byId('settings'), settings.map(settingRow));
  for (const { name, value, locked } of settings) writeSetting(name, locked ? value : (edits[name] ?? value));
  fill(byId('settings-file'), 'to ', el('code', file));
}

/** @param {Setting} setting */
function settingRow(setting) {
  const { name, locked = false, overridden, origin } = setting;
  const source = origin && (origin.startsWith('(defaults)') ? 'The default' : `Set by ${origin}`);
  return el('div.setting',
    el('div',
      attrs(el('label', setting.label), { for: name }),
      locked && badge('locked', 'quiet'),
      attrs(el('p.aside', setting.help), { id: `${name}-help` })),
    el('div',
      attrs(settingControl(setting), { id: name, disabled: locked, 'aria-describedby': `${name}-help ${name}-error` }),
      el('p.aside', dotted(setting.kind === 'list' && 'One on each line', locked && 'The policy locks this', source)),
      el('p.error.ask', overridden && 'That wins over whatever is saved here.'),
      attrs(el('p.error'), { id: `${name}-error`, role: 'alert' })));
}

/** @param {Setting} setting */
function settingControl({ kind, choices = [], value }) {
  if (kind === 'switch') return attrs(el('input'), { type: 'checkbox' });
  if (kind === 'line') return attrs(el('input'), { spellcheck: 'false', autocapitalize: 'off' });
  if (kind !== 'choice') return attrs(el('textarea'), { rows: kind === 'list' ? 2 : 4, spellcheck: String(kind === 'text') });
  // A file may hold a value that is not on offer.
  const offered = [...new Set([...choices, String(value)])];
  return el('select', offered.map((choice) => attrs(el('option', choice || 'the provider’s default'), { value: choice })));
}

/**
 * @param {string} name
 * @param {SettingValue} value
 */
function writeSetting(name, value) {
  const control = /** @type {HTMLInputElement} */ (byId(name));
  const text = Array.isArray(value) ? value.join('\n') : String(value);
  if (typeof value === 'boolean') control.checked = value;
  else if (control.value !== text) control.value = text;
}

/**
 * @param {Setting} setting
 * @returns {SettingValue}
 */
function readSetting({ name, kind }) {
  const control = /** @type {HTMLInputElement} */ (byId(name));
  if (kind === 'switch') return control.checked;
  if (kind === 'list') return control.value.split(/[\s,]+/).filter(Boolean);
  return kind === 'line' ? control.value.trim() : control.value;
}

function editedSettings() {
  const edited = settingsShown.filter((setting) => JSON.stringify(readSetting(setting)) !== JSON.stringify(setting.value));
  return Object.fromEntries(edited.map((setting) => [setting.name, readSetting(setting)]));
}

async function saveSettings() {
  const changes = editedSettings();
  fill(byId('saved'));
  for (const { name } of settingsShown) markSetting(name, '');
  if (Object.keys(changes).length === 0) {
    fill(byId('saved'), el('p.note', 'Nothing has changed.'));
    return;
  }
  if (!(await becomeAdmin())) return;
  try {
    const saved = /** @type {Settings} */ (await api('settings', { changes }));
    showSettings(saved, {});
    fill(byId('saved'), el('p.note.pass', 'Saved.'), saved.warnings?.map((warning) => el('p.note.ask', warning)));
  } catch (error) {
    showRefusedSettings(messageOf(error), changes);
  }
  byId('saved').scrollIntoView({ block: 'nearest' });
  document.querySelector('#settings [aria-invalid]')?.scrollIntoView({ block: 'center' });
}

/**
 * Puts an error under the first changed setting that it names, or else under the form.
 * @param {string} message
 * @param {Record<string, SettingValue>} changes
 */
function showRefusedSettings(message, changes) {
  const name = message.match(/review\.\w+/g)?.find((named) => Object.hasOwn(changes, named));
  fill(byId('saved'), failureNote(name ? 'Nothing was saved.' : `Nothing was saved.\n${message}`));
  if (!name) return;
  markSetting(name, message);
  byId(name).focus();
}

/**
 * @param {string} name
 * @param {string} error Empty if there is none.
 */
function markSetting(name, error) {
  byId(name).ariaInvalid = error ? 'true' : null;
  fill(byId(`${name}-error`), error);
}
