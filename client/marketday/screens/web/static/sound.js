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
export function allowSound() {
  if (!("AudioContext" in window)) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}

/** @param {string} name */
export function playSound(name) {
  if (audio?.state !== "running") return;
  for (const [place, frequency] of (TUNES[name] ?? []).entries()) {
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
