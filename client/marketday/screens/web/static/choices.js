// Shows a choice at once, and keeps it on show over whatever the server sends until it has seen it.
//
// A choice is made with a button that has aria-pressed, with a slider or with a list. The button that
// has data-confirms sends that with the argument of the last "select", and data-labels has its words.

/** @typedef {HTMLButtonElement | HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{ control: Control, value: string, serial: number }} Choice */

/** What the server has yet to see, by what it is a choice of. @type {Map<string, Choice>} */
const pending = new Map();
/** Each puts back a thing that the server drew. @type {(() => void)[]} */
const undo = [];

/**
 * Show a choice. The caller gives it its serial when it is sent.
 * @param {Control} control @param {string} subject @param {string} value
 */
export function choose(control, subject, value) {
  const choice = { control, value, serial: Infinity };
  underChoices(() => pending.set(subject, choice));
  return choice;
}

/** Make a change to the page as the server drew it. @param {() => void} change */
export function underChoices(change) {
  for (const putBack of undo.splice(0).reverse()) putBack();
  change();
  for (const [subject, choice] of pending) show(subject, choice);
}

/** The server has dealt with everything up to this serial. @param {number} serial */
export function choicesHandled(serial) {
  for (const [subject, choice] of pending) {
    if (choice.serial <= serial) pending.delete(subject);
  }
}

/** @param {string} subject @param {Choice} choice */
function show(subject, choice) {
  for (const button of document.querySelectorAll("button[aria-pressed]")) {
    const intent = button.getAttribute("data-do") || "";
    if (intent.startsWith(`${subject} `)) setAttribute(button, "aria-pressed", String(button === choice.control));
  }
  if (!(choice.control instanceof HTMLButtonElement)) setValue(choice.control, choice.value);
  const confirm = document.querySelector("[data-confirms]");
  if (confirm && subject === "select") offer(confirm, choice);
}

/** Make the button, and the slider if there is one, stand for a choice. @param {Element} confirm @param {Choice} choice */
function offer(confirm, { control, value }) {
  /** @type {Record<string, string>} */
  const labels = JSON.parse(confirm.getAttribute("data-labels") || "{}");
  const label = labels[value] || "…";
  const words = Object.assign(document.createElement("span"), { textContent: label });
  const picture = (control.matches("button") ? control : confirm).querySelector(":scope > svg");
  setAttribute(confirm, "data-do", `${confirm.getAttribute("data-confirms")} ${value}`);
  setChildren(confirm, picture ? [words, picture.cloneNode(true)] : [words]);

  const slider = document.querySelector("input[data-input=select]");
  if (!(slider instanceof HTMLInputElement)) return;
  const place = Object.keys(labels).find((key) => labels[key] === label && Number.isInteger(Number(key)));
  if (place && control !== slider) setValue(slider, place);
  for (const readout of document.querySelectorAll("[data-readout]")) setChildren(readout, [label]);
}

/** @param {Element} element @param {string} name @param {string} value */
function setAttribute(element, name, value) {
  const drawn = element.getAttribute(name) || "";
  undo.push(() => element.setAttribute(name, drawn));
  element.setAttribute(name, value);
}

/** @param {Element} element @param {(Node | string)[]} children */
function setChildren(element, children) {
  const drawn = [...element.childNodes];
  const put = (/** @type {(Node | string)[]} */ nodes) => {
    element.textContent = "";
    element.append(...nodes);
  };
  undo.push(() => put(drawn));
  put(children);
}

/** @param {HTMLInputElement | HTMLSelectElement} control @param {string} value */
function setValue(control, value) {
  const drawn = (control.querySelector("[selected]") || control).getAttribute("value") || "";
  undo.push(() => (control.value = drawn));
  control.value = value;
}
