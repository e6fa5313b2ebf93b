// Changes a part of the page into new HTML in place, so that focus, scrolling and typed text stay.
// A keyed row or piece slides from where it was, or else from the element that its data-from names.

const SLIDE = { duration: 380, easing: "cubic-bezier(0.3, 0.9, 0.4, 1)" };
const FITS = [1, 0.92, 0.85, 0.78, 0.7, 0.62];
const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** @type {Animation[]} */
const slides = [];

/** @param {Element} part @param {string} html */
export function morph(part, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(part, template.content);
}

/** Shrink a board that is too tall, as a TV cannot scroll. @param {HTMLElement} part */
export function fit(part) {
  const lent = lentToQuestions(part);
  part.style.setProperty("--lent", `${lent}px`);
  for (const scale of FITS) {
    part.style.setProperty("--fit", String(scale));
    if (!part.querySelector(".board") || part.scrollHeight <= part.clientHeight + lent + 1) return;
  }
}

/** The height that questions take from a board, which then scrolls, so that no piece moves. @param {Element} part */
function lentToQuestions(part) {
  const questions = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("footer > .question"));
  const beneath = [...questions].filter((each) => each.getBoundingClientRect().top >= part.getBoundingClientRect().bottom);
  const gap = (/** @type {Element} */ each) => parseFloat(getComputedStyle(each.parentElement || each).rowGap);
  return beneath.reduce((sum, each) => sum + each.offsetHeight + gap(each), 0);
}

/** As `morph`, with the pieces seen to move. @param {HTMLElement} part @param {string} html */
export function morphAndSlide(part, html) {
  const before = new Map([...part.querySelectorAll("[data-key]")].map((old) => [keyOf(old), old.getBoundingClientRect()]));
  for (const slide of slides.splice(0)) slide.cancel();
  morph(part, html);
  fit(part);
  if (lessMotion.matches || document.hidden) return;
  const moves = [...part.querySelectorAll("li[data-key], tr[data-key], [data-from]")].map((piece) => {
    const from = before.get(keyOf(piece)) || before.get(piece.getAttribute("data-from"));
    const to = piece.getBoundingClientRect();
    return { piece, x: from ? from.x - to.x : 0, y: from ? from.y - to.y : 0 };
  });
  for (const { piece, x, y } of moves) {
    if (Math.hypot(x, y) < 4) continue;
    slides.push(piece.animate({ transform: [`translate(${x}px, ${y}px)`, "none"] }, SLIDE));
  }
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/** @param {Element} parent @param {Node} wanted */
function morphChildren(parent, wanted) {
  const spare = [...parent.childNodes];
  const children = [...wanted.childNodes].map((child) => {
    const at = spare.findIndex((old) => old.nodeName === child.nodeName && keyOf(old) === keyOf(child));
    if (at < 0) return child;
    const [old] = spare.splice(at, 1);
    morphNode(old, child);
    return old;
  });
  for (const old of spare) old.remove();
  // Text is placed last, so that an element which has the focus is not moved on its account.
  let next = parent.firstElementChild;
  for (const child of children.filter((each) => each instanceof Element)) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  /** @type {Node | null} */
  let after = null;
  for (const child of children.reverse()) {
    const misplaced = child.parentNode !== parent || child.nextSibling !== after;
    if (misplaced && !(child instanceof Element)) parent.insertBefore(child, after);
    after = child;
  }
}

/** @param {Node} node @param {Node} wanted */
function morphNode(node, wanted) {
  if (!(node instanceof Element && wanted instanceof Element)) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.isEqualNode(wanted)) return;
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const value = wanted instanceof HTMLSelectElement ? wanted.value : "";
  morphChildren(node, wanted);
  if (node instanceof HTMLSelectElement) node.value = value;
  if (node instanceof HTMLInputElement && node.type === "range") node.value = node.defaultValue;
}
