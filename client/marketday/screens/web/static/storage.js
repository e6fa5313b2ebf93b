// What the browser keeps: the page's path, and the player's name, preferences and seats.
// Where storage is blocked, the tab's own history entry keeps them, which outlasts a reload.
//
// A dialog adds a spare entry to the history, so that Back closes it and does not leave the site.

const STORAGE_KEY = "marketday";

let { spare = false, ...kept } = history.state || {};
let path = location.pathname;

function writeEntry() {
  history.replaceState({ ...kept, spare }, "", path);
}

/** @returns {object} */
export function load() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) || "null") || kept;
  } catch {
    return kept;
  }
}

/** @param {object} changes */
export function store(changes) {
  kept = { ...load(), ...changes };
  writeEntry();
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
  } catch {
    // The history entry has it.
  }
}

/** @param {string} to */
export function setPath(to) {
  path = to;
  writeEntry();
}

export function addSpareEntry() {
  if (!spare) history.pushState({ ...kept, spare: true }, "");
  spare = true;
}

/** @param {() => boolean} close Returns whether there was a dialog to close. If not, Back goes on. */
export function onBack(close) {
  addEventListener("popstate", () => {
    const wasSpare = spare;
    spare = Boolean(history.state && history.state.spare);
    writeEntry();
    if (wasSpare && !spare && !close()) history.back();
  });
}
