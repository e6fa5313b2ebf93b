// Lets a tap through only if its owner saw the button and meant it.
//
// Every button is guarded, unless it only chooses (aria-pressed) or says that it can do no harm
// (data-safe). A guarded button waits in two cases, and is aria-disabled meanwhile:
// - It has just appeared, moved or changed its meaning, so the finger was aiming at something else.
// - It lies where the last tap fell, so this may be the second half of a double tap.

import { dialog } from "./dialog.js";

const TO_NOTICE = 350;
const DOUBLE_TAP = 700;
const FINGER = 24;
const GUARDED = "button:not([aria-pressed]):not([data-safe])";

/** When each button took on its place and meaning. @type {WeakMap<Element, number>} */
const changedAt = new WeakMap();
/** The last tap. `answered` is when the server dealt with it, if it was on a guarded button. */
let last = { x: 0, y: 0, time: -Infinity, button: /** @type {Element | null} */ (null), guarded: false, serial: 0, answered: 0 };
/** @type {PointerEvent | null} */
let fingerDown = null;
let timer = 0;

/** Change the page, and note which buttons are no longer what they were. @param {() => void} change */
export function watchButtons(change) {
  const before = new Map(inReach().map((button) => [button, look(button)]));
  change();
  for (const button of inReach()) {
    const [then, now] = [before.get(button), look(button)];
    const same = then && then.meaning === now.meaning && covers(then.box, now.x, now.y, 0);
    if (!same) changedAt.set(button, performance.now());
  }
  showLocks();
}

/**
 * Press the button that a click is on, if that was meant. A key is always meant.
 * @param {MouseEvent} click
 * @param {(button: HTMLButtonElement) => number} press Returns the serial of what it has sent.
 */
export function tap(click, press) {
  const button = click.target instanceof Element ? click.target.closest("button") : null;
  if (click.detail === 0) {
    if (button) press(button);
    return;
  }
  const { clientX: x, clientY: y, timeStamp: time } = click;
  const began = fingerDown && fingerDown.target === click.target ? fingerDown.timeStamp : time;
  const guarded = button !== null && button.matches(GUARDED);
  fingerDown = null;
  // A second half does not prolong the wait, or steady tapping would never get through.
  if (guarded && (began < doubleTapEnds(button) || slippedOffChoice(x, y, began))) return;
  const meant = button !== null && !(guarded && began < noticedAt(button));
  const serial = meant ? press(button) : 0;
  last = { x, y, time, button, guarded, serial, answered: guarded && serial ? Infinity : 0 };
  showLocks();
}

/** The server has dealt with everything up to this serial. @param {number} serial */
export function tapsHandled(serial) {
  if (serial >= last.serial) last.answered = Math.min(last.answered, performance.now());
}

/** @param {Element} button */
function noticedAt(button) {
  return (changedAt.get(button) || 0) + TO_NOTICE;
}

/** After a choice, a button that was there before may be pressed at once. @param {Element} button */
function doubleTapEnds(button) {
  const suspect = last.guarded || (changedAt.get(button) || 0) > last.time;
  if (!suspect || !covers(button.getBoundingClientRect(), last.x, last.y, FINGER)) return 0;
  return Math.max(last.time + DOUBLE_TAP, last.answered + TO_NOTICE);
}

/** Whether a double tap on a choice has strayed onto its neighbour. @param {number} x @param {number} y @param {number} time */
function slippedOffChoice(x, y, time) {
  const near = time < last.time + DOUBLE_TAP && Math.hypot(x - last.x, y - last.y) < FINGER;
  return near && last.button !== null && covers(last.button.getBoundingClientRect(), x, y, FINGER);
}

/** Tell screen readers and robots which buttons are waiting. They look no different. */
function showLocks() {
  const now = performance.now();
  const waits = new Map(inReach().map((button) => [button, Math.max(noticedAt(button), doubleTapEnds(button)) - now]));
  for (const button of document.querySelectorAll("[data-locked]")) {
    if (Number(waits.get(button)) > 0) continue;
    button.removeAttribute("data-locked");
    button.removeAttribute("aria-disabled");
  }
  for (const [button, wait] of waits) {
    if (wait <= 0 || button.hasAttribute("aria-disabled")) continue;
    button.setAttribute("data-locked", "");
    button.setAttribute("aria-disabled", "true");
  }
  const next = Math.min(...[...waits.values()].filter((wait) => wait > 0));
  clearTimeout(timer);
  if (next < Infinity) timer = setTimeout(showLocks, Math.ceil(next));
}

function inReach() {
  return [...(dialog.hasAttribute("open") ? dialog : document).querySelectorAll(GUARDED)];
}

/** A button that confirms a choice is known by its words, which choices.js keeps true. @param {Element} button */
function look(button) {
  const box = button.getBoundingClientRect();
  const intent = button.getAttribute("data-confirms") || button.getAttribute("data-do");
  const words = (button.querySelector(":scope > span") || button).textContent;
  return { meaning: `${intent} ${words}`, box, x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/** @param {DOMRect} box @param {number} x @param {number} y @param {number} margin */
function covers(box, x, y, margin) {
  return x >= box.left - margin && x <= box.right + margin && y >= box.top - margin && y <= box.bottom + margin;
}

document.addEventListener("pointerdown", (event) => (fingerDown = event));
document.addEventListener("pointercancel", () => (fingerDown = null));
// Scrolling brings other buttons to where the last tap fell.
document.addEventListener("scroll", showLocks, true);
