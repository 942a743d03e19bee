// Keeps a list on the page in step with data, without moving what the person is about to press.

/** How long a pointer that has stopped on a control is still taken to aim at it, in ms. */
const AIM_TIME = 2000;

const pointer = { movedAt: -Infinity, hovers: false };

/** @type {WeakMap<Element, {key: string, json: string}>} What each row was drawn from. */
const drawn = new WeakMap();

function watchPointer() {
  /** @param {PointerEvent} event */
  const note = (event) => {
    pointer.movedAt = performance.now();
    pointer.hovers = event.pointerType !== 'touch'; // :hover sticks to whatever was tapped last
  };
  addEventListener('pointermove', note);
  addEventListener('pointerdown', note);
}

/** The ask that the pointer is on, for however long, or else the control that it has just reached. */
function aimedAt() {
  const ask = pointer.hovers ? document.querySelector('#asks > :hover') : null;
  if (ask || performance.now() - pointer.movedAt > AIM_TIME) return ask;
  return document.querySelector('main :is(button, summary, input, select):hover');
}

/**
 * Shows one row for each item. A row that is open or has the keyboard's focus stays
 * when its item has gone. Above what the pointer aims at, no row comes, goes or moves.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} draw Must depend on the item alone.
 */
function showList(list, items, keyOf, draw) {
  const present = [...list.children];
  const byKey = new Map(present.map((row) => [drawn.get(row)?.key, row]));
  const rows = items.map((item) => {
    const key = keyOf(item);
    const json = JSON.stringify(item);
    const old = byKey.get(key);
    if (old && drawn.get(old)?.json !== json) patch(old, draw(item));
    const row = old ?? draw(item);
    drawn.set(row, { key, json });
    return row;
  });

  const target = aimedAt();
  if (target && list.contains(target)) {
    const last = rows.findLastIndex((row) => row.parentNode === list);
    list.append(...rows.slice(last + 1));
  } else if (!target || !isAbove(list, target)) {
    present.filter((row) => !rows.includes(row) && !isInUse(row)).forEach((row) => row.remove());
    arrange(list, rows);
  }
}

/** @param {Element} row */
const isInUse = (row) => row.matches('[open], :has(:focus-visible)');

/**
 * @param {Element} list
 * @param {Element} target
 */
const isAbove = (list, target) => list.getBoundingClientRect().bottom <= target.getBoundingClientRect().top;

/**
 * Puts rows in order. The others go round the one with the focus, which it would lose if it moved.
 * @param {HTMLElement} list
 * @param {Element[]} rows
 */
function arrange(list, rows) {
  let next = list.firstElementChild;
  for (const row of rows) {
    while (next && !rows.includes(next)) next = next.nextElementSibling;
    if (row === next || row.contains(document.activeElement)) next = row.nextElementSibling;
    else list.insertBefore(row, next);
  }
}

/** Lets lists change at once: the person has just pressed something that asks for it. */
function releasePointer() {
  pointer.movedAt = -Infinity;
}
