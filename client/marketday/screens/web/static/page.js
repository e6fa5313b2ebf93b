// The page shows what the server sends, and sends what the player does. It knows no game.
//
// An element's data-do, data-enter, data-change, data-input or data-file is the intent that it sends.

import { countDown } from "./countdown.js";
import { fit, morph, morphAndSlide } from "./morph.js";
import { load, store } from "./saved.js";
import { Socket } from "./socket.js";
import { allowSound, playSound } from "./sound.js";
import { acceptTap, guardButtons } from "./taps.js";

const SLIDER_DELAY = 60;
const MOST_ANNOUNCEMENTS = 8;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const dialog = /** @type {HTMLDialogElement} */ (part("dialog"));
const { version } = document.body.dataset;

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
  footer: (html) => morph(part("footer"), html),
  main: (html) => {
    morphAndSlide(part("main"), html);
    countDown(part("main"));
  },
  dialog: (html) => {
    morph(dialog, html);
    if (!html) dialog.close();
    else if (!dialog.open) dialog.showModal();
  },
  phase: (phase) => {
    if (phase !== document.body.dataset.phase) part("main").scrollTop = 0;
    document.body.dataset.phase = phase;
  },
  sound: playSound,
  announce: (text) => {
    const log = part("announcements");
    log.append(Object.assign(document.createElement("p"), { textContent: text }));
    if (log.childElementCount > MOST_ANNOUNCEMENTS) log.firstElementChild?.remove();
  },
  download: ({ name, text }) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  },
};

const socket = new Socket(
  {
    opening: () => ({
      version,
      path: location.pathname,
      languages: navigator.languages.join(),
      saved: load(),
    }),
    receive: (message) => {
      for (const [key, handle] of Object.entries(HANDLERS)) {
        if (key in message) handle(message[key]);
      }
      guardButtons();
    },
    changed: (online) => {
      part("offline").hidden = online;
      part("footer").inert = !online;
      if (!online) dialog.close();
    },
  },
  `/static/${version}/icon.svg`,
);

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

/** @param {HTMLInputElement} input */
async function sendFile(input) {
  const [file] = input.files ?? [];
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, Number(input.dataset.most)).arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  send(input.dataset.file, { file: file.name, data });
  input.value = "";
}

document.addEventListener("click", (event) => {
  allowSound();
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button && acceptTap(button, event)) send(button.dataset.do);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.repeat) event.preventDefault();
  else if (event.target instanceof HTMLInputElement) send(event.target.dataset.enter);
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) send(target.dataset.change);
  if (target instanceof HTMLInputElement && target.dataset.file) sendFile(target);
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
dialog.addEventListener("cancel", () => send("close"));

for (const waking of ["visibilitychange", "pageshow", "online"]) {
  addEventListener(waking, () => {
    if (document.hidden) return;
    socket.check();
    send("visible");
  });
}
