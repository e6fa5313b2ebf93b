// The page shows what the server sends, and sends what the player does. It knows no game.
//
// An element's data-do, data-enter, data-change, data-input or data-file is the intent that it sends.
// A button's data-step moves the slider beside it.

import { choicesHandled, choose, underChoices } from "./choices.js";
import { dialog, showDialog } from "./dialog.js";
import { fit, morph, morphAndSlide } from "./morph.js";
import { connect } from "./socket.js";
import { addSpareEntry, load, onBack, setPath, store } from "./storage.js";
import { tap, tapsHandled, watchButtons } from "./taps.js";
import { typist } from "./typing.js";
import { uploader } from "./upload.js";

const SLIDER_DELAY = 60;
const MOST_ANNOUNCEMENTS = 8;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const { version } = document.body.dataset;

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

// What the server sends, and what the player does.

const upload = uploader(send);
const typing = typist(send);
const sprite = /** @type {Element} */ (document.querySelector(".sprite"));
const ownPictures = () => [...sprite.querySelectorAll("[data-own]")].map(({ id }) => id.replace("art-", "")).join();

/** What to do with each key of a message. @type {Record<string, (value: any) => void>} */
const HANDLERS = {
  reload: () => location.reload(),
  handled: (upTo) => handled(Number(upTo)),
  saved: store,
  kind: (kind) => (document.documentElement.className = kind),
  lang: (code) => (document.documentElement.lang = code),
  title: (title) => (document.title = title),
  path: setPath,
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
    if (html) addSpareEntry();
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

/** @param {() => void} change */
const update = (change) => watchButtons(() => underChoices(change));

/** Each intent has a serial, which the server sends back with the page that follows from it. */
let serial = 0;

/** @param {number} upTo */
function handled(upTo) {
  tapsHandled(upTo);
  choicesHandled(upTo);
}

const socket = connect({
  probeUrl: `/static/${version}/icon.svg`,
  opening: () => ({ version, path: location.pathname, languages: navigator.languages.join(), saved: load(), pictures: ownPictures() }),
  receive: (message) =>
    update(() => {
      for (const [key, handle] of Object.entries(HANDLERS)) {
        if (key in message) handle(message[key]);
      }
      typing.show();
    }),
  changed: (link) =>
    update(() => {
      part("offline").hidden = link !== "lost";
      part("blocked").hidden = link !== "blocked";
      document.body.toggleAttribute("data-offline", link !== "online");
      showDialog(false);
      handled(Infinity); // A new socket knows nothing of what was sent on the last.
    }),
});

/** Returns the intent's serial, or 0. @param {string | undefined} intent @param {Record<string, string>} more */
function send(intent, more = {}) {
  if (!intent) return 0;
  sendSlide();
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[name], select"));
  const fields = Object.fromEntries([...inputs].map(({ name, value }) => [name, value]));
  serial += 1;
  socket.send({ do: intent, fields: { ...fields, ...more }, serial: String(serial) });
  for (const input of inputs) {
    if ("clear" in input.dataset && input.dataset.enter === intent) input.value = "";
  }
  return serial;
}

/** The slider's last place, until it is sent. @type {import("./choices.js").Choice | null} */
let unsent = null;

/** A drag is sent only now and then, but shown all the way. @param {HTMLInputElement} slider */
function slide(slider) {
  if (!unsent) setTimeout(sendSlide, SLIDER_DELAY);
  unsent = choose(slider, slider.dataset.input || "", slider.value);
}

function sendSlide() {
  const choice = unsent;
  unsent = null;
  if (choice) choice.serial = send(`${choice.control.dataset.input} ${choice.value}`);
}

/** Returns the serial of what was sent, or 0. @param {HTMLButtonElement} button */
function press(button) {
  const { do: intent = "", step } = button.dataset;
  const slider = step && button.parentElement && button.parentElement.querySelector("input");
  if (slider && !slider.disabled) {
    slider.valueAsNumber += Number(step);
    slide(slider);
  }
  const sent = send(intent);
  const [verb] = intent.split(" ", 1);
  const chooses = verb === "select" || button.hasAttribute("aria-pressed");
  if (sent && chooses) choose(button, verb, intent.slice(verb.length + 1)).serial = sent;
  return sent;
}

/** Returns whether there was a dialog to close. */
function closeDialog() {
  return dialog.hasAttribute("open") && send("close") > 0;
}

document.addEventListener("click", (event) => {
  allowSound();
  tap(event, press);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeDialog();
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.repeat) event.preventDefault();
  else if (event.target instanceof HTMLInputElement) send(event.target.dataset.enter);
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.dataset.change) {
    choose(target, target.dataset.change, target.value).serial = send(target.dataset.change);
  }
  if (target instanceof HTMLInputElement && target.dataset.file) upload.start(target);
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.dataset.input) slide(target);
});

onBack(closeDialog);
for (const link of part("blocked").querySelectorAll("a")) link.pathname = location.pathname;
new ResizeObserver(() => fit(part("main"))).observe(part("main"));

for (const waking of ["visibilitychange", "pageshow", "online"]) {
  addEventListener(waking, () => {
    if (document.hidden) return;
    socket.check();
    send("visible");
  });
}

document.body.toggleAttribute("data-started", true); // old.js looks for this.
