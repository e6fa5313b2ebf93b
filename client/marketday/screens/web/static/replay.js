// Steps through the frames of a replay file.

import { morphAndSlide } from "./morph.js";

const FRAME_TIME = 1100;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const main = byId("main");
const place = /** @type {HTMLInputElement} */ (byId("place"));
const play = byId("play");

const batches = document.querySelectorAll("script[type='application/json']");
let playing = 0;

/** Return a frame's HTML, from the batch that holds it. @param {number} number */
function frame(number) {
  const size = Number(place.dataset.batch);
  /** @type {{lines: string[], frames: number[][]}} */
  const { lines, frames } = JSON.parse(batches[Math.floor(number / size)].innerHTML);
  return frames[number % size].map((line) => lines[line]).join("\n");
}

/** @param {number} by */
function step(by) {
  place.valueAsNumber += by;
  if (place.value === place.max) setPlaying(false);
  morphAndSlide(main, frame(place.valueAsNumber));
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
