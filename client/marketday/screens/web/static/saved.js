// What the browser keeps for the server: the player's name, preferences and seats.
// Where storage is blocked, the tab's own history entry keeps it, which outlasts a reload.

const KEY = "marketday";

/** @returns {object | null} */
export function load() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "null") ?? history.state;
  } catch {
    return history.state;
  }
}

/** @param {object} changes */
export function store(changes) {
  const saved = { ...load(), ...changes };
  history.replaceState(saved, "");
  try {
    localStorage.setItem(KEY, JSON.stringify(saved));
  } catch {
    // The history entry has it.
  }
}
