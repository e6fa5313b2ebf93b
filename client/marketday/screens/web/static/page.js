// The page shows what the server sends, and sends what the player does. It knows no game.
//
// An element's data-do, data-enter, data-change, data-input or data-file is the intent that it sends.

import { dialog, showDialog } from "./dialog.js";
import { fit, morph, morphAndSlide } from "./morph.js";
import { connect } from "./socket.js";
import { uploader } from "./upload.js";

const SLIDER_DELAY = 60;
const MOST_ANNOUNCEMENTS = 8;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const { version } = document.body.dataset;

// What the browser keeps for the server: the player's name, preferences and seats.
// Where storage is blocked, the tab's own history entry keeps it, which outlasts a reload.

const STORAGE_KEY = "marketday";

/** @returns {object | null} */
function load() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) || "null") || history.state;
  } catch {
    return history.state;
  }
}

/** @param {object} changes */
function store(changes) {
  const saved = { ...load(), ...changes };
  history.replaceState(saved, "");
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(saved));
  } catch {
    // The history entry has it.
  }
}

// Counts a table's clocks down between the server's messages.

const LOW_SECONDS = 10;
let clockTimer = 0;

/** Start from the figures that `part` has just been given. @param {Element} part */
function countDown(part) {
  const clocks = /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("[data-running]"));
  const since = performance.now();
  const show = () => {
    for (const clock of clocks) {
      const left = Number(clock.dataset.seconds) - (performance.now() - since) / 1000;
      clock.textContent = String(Math.max(0, Math.ceil(left)));
      clock.classList.toggle("low", left <= LOW_SECONDS);
    }
  };
  clearInterval(clockTimer);
  show();
  if (clocks.length) clockTimer = setInterval(show, 200);
}

// Short tunes, made on the spot. A browser plays none before the first tap.

/** The notes of each, in hertz. @type {Record<string, number[]>} */
const TUNES = {
  turn: [660, 880],
  sale: [988, 1319, 1568],
  gavel: [196, 147],
  win: [523, 659, 784, 1047, 784, 1047],
};
const NOTE_SECONDS = 0.11;

/** @type {AudioContext | null} */
let audio = null;

/** Call it on a tap or a key. */
function allowSound() {
  if (!("AudioContext" in window)) return;
  audio = audio || new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}

/** @param {string} name */
function playSound(name) {
  if (!audio || audio.state !== "running") return;
  for (const [place, frequency] of (TUNES[name] || []).entries()) {
    const start = audio.currentTime + place * NOTE_SECONDS;
    const end = start + 2.5 * NOTE_SECONDS;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.2, start);
    volume.gain.exponentialRampToValueAtTime(0.001, end);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(end);
  }
}

// Keeps a finger from making a move that was not meant: the second half of a double tap, or a tap
// on a button that changed its meaning just as the finger came down.

const AFTER_TAP = 400;
const AFTER_CHANGE = 250;
const GUARDED = "[data-primary], [data-guarded]";

let lockedUntil = 0;
let meaning = "";
let lockTimer = 0;

/** Whether a click may go through. @param {Element} button @param {MouseEvent} click */
function acceptTap(button, click) {
  const byKeyboard = click.detail === 0;
  if (button.hasAttribute("data-locked") && !byKeyboard) return false;
  if (button.matches(GUARDED) && !byKeyboard) lock(AFTER_TAP);
  return true;
}

/** Call it whenever the page has changed. */
function guardButtons() {
  const intent = (document.querySelector("[data-primary]") || document.body).getAttribute("data-do") || "";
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
  clearTimeout(lockTimer);
  if (left > 1) lockTimer = setTimeout(lock, left, 0);
}

// What the server sends, and what the player does.

const upload = uploader(send);
const sprite = /** @type {Element} */ (document.querySelector(".sprite"));
const ownPictures = () => [...sprite.querySelectorAll("[data-own]")].map(({ id }) => id.replace("art-", "")).join();

/** What to do with each key of a message. @type {Record<string, (value: any) => void>} */
const HANDLERS = {
  reload: () => location.reload(),
  saved: store,
  kind: (kind) => (document.documentElement.className = kind),
  lang: (code) => (document.documentElement.lang = code),
  title: (title) => (document.title = title),
  path: (path) => history.replaceState(history.state, "", path),
  offline: (text) => (part("offline").textContent = text),
  header: (html) => morph(part("header"), html),
  toast: (html) => morph(part("toast"), html),
  footer: (html) => morph(part("footer"), html),
  main: (html) => {
    morphAndSlide(part("main"), html);
    countDown(part("main"));
  },
  dialog: (html) => {
    morph(dialog, html);
    showDialog(Boolean(html));
  },
  phase: (phase) => {
    if (phase !== document.body.dataset.phase) part("main").scrollTop = 0;
    document.body.dataset.phase = phase;
  },
  picture: (symbol) => sprite.insertAdjacentHTML("beforeend", symbol),
  upload: (at) => upload.answered(at),
  sound: playSound,
  announce: (text) => {
    const log = part("announcements");
    log.append(Object.assign(document.createElement("p"), { textContent: text }));
    if (log.childElementCount > MOST_ANNOUNCEMENTS) log.children[0].remove();
  },
  download: ({ name, data }) => {
    const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  },
};

const socket = connect({
  probeUrl: `/static/${version}/icon.svg`,
  opening: () => ({ version, path: location.pathname, languages: navigator.languages.join(), saved: load(), pictures: ownPictures() }),
  receive: (message) => {
    for (const [key, handle] of Object.entries(HANDLERS)) {
      if (key in message) handle(message[key]);
    }
    guardButtons();
  },
  changed: (online) => {
    part("offline").hidden = online;
    document.body.toggleAttribute("data-offline", !online);
    if (!online) showDialog(false);
  },
});

/** @param {string | undefined} intent @param {Record<string, string>} more */
function send(intent, more = {}) {
  if (!intent) return;
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[name], select"));
  const fields = Object.fromEntries([...inputs].map(({ name, value }) => [name, value]));
  socket.send({ do: intent, fields: { ...fields, ...more } });
  for (const input of inputs) {
    if ("clear" in input.dataset && input.dataset.enter === intent) input.value = "";
  }
}

document.addEventListener("click", (event) => {
  allowSound();
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button && acceptTap(button, event)) send(button.dataset.do);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && dialog.hasAttribute("open")) send("close");
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.repeat) event.preventDefault();
  else if (event.target instanceof HTMLInputElement) send(event.target.dataset.enter);
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) send(target.dataset.change);
  if (target instanceof HTMLInputElement && target.dataset.file) upload.start(target);
});

let sliding = 0;
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.dataset.input) || sliding) return;
  sliding = setTimeout(() => {
    sliding = 0;
    send(target.dataset.input);
  }, SLIDER_DELAY);
});

new ResizeObserver(() => fit(part("main"))).observe(part("main"));

for (const waking of ["visibilitychange", "pageshow", "online"]) {
  addEventListener(waking, () => {
    if (document.hidden) return;
    socket.check();
    send("visible");
  });
}

document.body.toggleAttribute("data-started", true); // old.js looks for this.
