// Steps through the frames of a replay file.

import { morphAndSlide } from "./morph.js";

const FRAME_TIME = 1100;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const main = byId("main");
const place = /** @type {HTMLInputElement} */ (byId("place"));
const play = byId("play");

const batches = document.querySelectorAll("[data-frames]");
let playing = 0;

/** Return a frame's HTML, from the batch that holds it. @param {number} number */
async function frame(number) {
  const size = Number(place.dataset.batch);
  const text = batches[Math.floor(number / size)].getAttribute("data-frames") || "";
  const packed = new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]);
  // eslint-disable-next-line compat/compat -- A replay file is opened on a computer.
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  /** @type {[string[], number[][]]} */
  const [parts, frames] = await new Response(unpacked).json();
  return frames[number % size].map((part) => parts[part]).join("");
}

/** @param {number} by */
async function step(by) {
  place.valueAsNumber += by;
  if (place.value === place.max) setPlaying(false);
  const number = place.valueAsNumber;
  const html = await frame(number);
  // A later step may have overtaken this one.
  if (number === place.valueAsNumber) morphAndSlide(main, html);
}

/** @param {boolean} on */
function setPlaying(on) {
  clearInterval(playing);
  playing = on ? setInterval(step, FRAME_TIME, 1) : 0;
  play.setAttribute("aria-pressed", String(on));
}

byId("back").addEventListener("click", () => step(-1));
byId("forward").addEventListener("click", () => step(1));
play.addEventListener("click", () => setPlaying(!playing));
place.addEventListener("input", () => step(0));
document.addEventListener("keydown", ({ key, target }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1, Home: -1e9, End: 1e9 }[key];
  if (by && target !== place) step(by);
});
