// Steps through the frames of a replay file.

import { morphAndSlide } from "./morph.js";

const FRAME_TIME = 1100;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const main = byId("main");
const place = /** @type {HTMLInputElement} */ (byId("place"));
const play = byId("play");

const packed = Uint8Array.from(atob(main.dataset.frames || ""), (byte) => byte.charCodeAt(0));
// eslint-disable-next-line compat/compat -- A replay file is opened on a computer.
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
/** @type {Promise<string[]>} */
const frames = new Response(unpacked).json();
let playing = 0;

/** @param {number} by */
async function step(by) {
  place.valueAsNumber += by;
  if (place.value === place.max) setPlaying(false);
  morphAndSlide(main, (await frames)[place.valueAsNumber]);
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
