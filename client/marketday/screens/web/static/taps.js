// Keeps a finger from making a move that was not meant: the second half of a double tap, or a tap
// on a button that changed its meaning just as the finger came down.

const AFTER_TAP = 400;
const AFTER_CHANGE = 250;
const GUARDED = "[data-primary], [data-guarded]";

let lockedUntil = 0;
let meaning = "";
let timer = 0;

/** Whether a click may go through. @param {Element} button @param {MouseEvent} click */
export function acceptTap(button, click) {
  const byKeyboard = click.detail === 0;
  if (button.hasAttribute("data-locked") && !byKeyboard) return false;
  if (button.matches(GUARDED) && !byKeyboard) lock(AFTER_TAP);
  return true;
}

/** Call it whenever the page has changed. */
export function guardButtons() {
  const intent = document.querySelector("[data-primary]")?.getAttribute("data-do") ?? "";
  // Choosing another move for the same prompt is the player's own doing.
  const now = intent.split(" ", 2).join(" ");
  lock(now === meaning ? 0 : AFTER_CHANGE);
  meaning = now;
}

/** @param {number} milliseconds */
function lock(milliseconds) {
  lockedUntil = Math.max(lockedUntil, performance.now() + milliseconds);
  const left = lockedUntil - performance.now();
  for (const button of document.querySelectorAll(`${GUARDED}, [data-locked]`)) {
    const locked = left > 1 && !button.hasAttribute("data-safe");
    button.toggleAttribute("data-locked", locked);
    if (locked) button.setAttribute("aria-disabled", "true");
    else button.removeAttribute("aria-disabled");
  }
  clearTimeout(timer);
  if (left > 1) timer = setTimeout(lock, left, 0);
}
