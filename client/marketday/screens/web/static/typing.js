// Sends what is typed into an input with data-type, and holds on to it until the server has stored it.
//
// Only the fields that were typed in are sent, so nobody's typing is overwritten by an idle page.
// The element with data-saved has the stamp of the last typing that is on the server's disk.

const PAUSE = 250;
const PATIENCE = 2000;
const STORAGE_KEY = "marketday.typed";

/** @param {(intent: string, fields: Record<string, string>) => unknown} send */
export function typist(send) {
  /** The text that is not yet stored, by field. @type {Map<string, { text: string, stamp: number }>} */
  const unsaved = new Map(load());
  let stamp = Math.max(0, ...[...unsaved.values()].map((each) => each.stamp));
  let timer = 0;
  let isDue = false;

  function flush() {
    clearTimeout(timer);
    isDue = false;
    if (!unsaved.size) return;
    send(`type ${stamp}`, Object.fromEntries([...unsaved].map(([field, { text }]) => [field, text])));
    timer = setTimeout(flush, PATIENCE);
  }

  /** Call it whenever the page has changed. */
  function show() {
    const form = document.querySelector("[data-saved]");
    const saved = form ? Number(form.getAttribute("data-saved")) : stamp;
    for (const [field, each] of unsaved) {
      if (each.stamp <= saved) unsaved.delete(field);
    }
    keep(unsaved);
    for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[data-type]"))) {
      const { text } = unsaved.get(input.dataset.type || "") || { text: input.defaultValue };
      if (input !== document.activeElement && input.value !== text) input.value = text;
    }
  }

  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.dataset.type)) return;
    stamp = Math.max(stamp + 1, Date.now());
    unsaved.set(target.dataset.type, { text: target.value, stamp });
    keep(unsaved);
    if (isDue) return;
    isDue = true;
    clearTimeout(timer);
    timer = setTimeout(flush, PAUSE);
  });

  // The first key replaces what a field holds, which saves a small thumb the deleting.
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLInputElement && target.dataset.type) target.select();
  });

  // What was typed must reach the server before the button that is pressed next.
  for (const kind of ["click", "keydown"]) {
    document.addEventListener(kind, (event) => isDue && endsTyping(event) && flush(), true);
  }

  timer = setTimeout(flush, PAUSE);
  return { show };
}

/** @param {Event} event */
function endsTyping(event) {
  return !(event instanceof KeyboardEvent) || event.key === "Enter" || event.key === "Escape";
}

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) || "[]");
  } catch {
    return [];
  }
}

/** @param {Map<string, unknown>} unsaved */
function keep(unsaved) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...unsaved]));
  } catch {
    // Storage is blocked, so only a reload while the link is down can lose the text.
  }
}
