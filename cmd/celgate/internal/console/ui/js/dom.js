// Builds elements. Every string becomes a text node, by way of visible().

/**
 * @typedef {Node | string | false | 0 | undefined} Part  A falsy part is left out.
 * @typedef {Part | Part[]} Content
 * @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field
 */

/** What a reader would not see, or what changes how its neighbours look. Newline, tab and space stay. */
const UNSEEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const field = (id) => /** @type {Field} */ (byId(id));

/**
 * Spells out the unseen characters of a text, since a person approves what they read.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function visible(text) {
  return text.split(UNSEEN).map((part, i) => {
    if (i % 2 === 0) return part;
    const code = (part.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return el('span.unseen', `U+${code}`);
  });
}

/**
 * @param {string} selector A tag and its classes, as in "span.badge.deny".
 * @param {...Content} content
 * @returns {HTMLElement}
 */
function el(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(' ');
  return fill(element, ...content);
}

/**
 * Replaces what an element holds.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
function fill(element, ...content) {
  element.replaceChildren();
  for (const part of content.flat()) {
    if (!part) continue;
    for (const node of typeof part === 'string' ? visible(part) : [part]) element.append(node);
  }
  return element;
}

/**
 * Sets attributes: true gives an empty one, and false none.
 * @param {HTMLElement} element
 * @param {Record<string, string | number | boolean>} attributes
 */
function attrs(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'boolean') element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Makes an element of the page look like a new one, and keeps the nodes that
 * it can: focus, selected text and an open card outlast an update.
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) {
      if (name !== 'open' && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    old.onclick = fresh.onclick;
    const before = [...old.childNodes];
    const after = [...fresh.childNodes];
    after.forEach((node, i) => (before[i] ? patch(before[i], node) : old.append(node)));
    before.slice(after.length).forEach((node) => node.remove());
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * Like fill, but an element that already reads so is left alone, and a screen reader stays quiet.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
function update(element, ...content) {
  patch(element, fill(/** @type {HTMLElement} */ (element.cloneNode()), ...content));
}

/**
 * @param {string} id The form's.
 * @param {() => void} handle
 */
function onSubmit(id, handle) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}
