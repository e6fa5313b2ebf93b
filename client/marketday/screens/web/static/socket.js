// The page's websocket, which comes back by itself.
//
// A script cannot see pings, and a socket that died while the phone slept looks open, so the server
// sends a heartbeat. Browsers wait ever longer between websockets that fail, so while the server is
// away the page asks for it over HTTP, and opens a websocket only once it answers.

const BEAT = 1000;
const MISSED_BEATS = 3;
const BEATS_TO_OPEN = 10;
const PROBE = 350;
const PROBE_PATIENCE = 4000;
const BEATS_TO_DOUBT = 4;
const TRY_AGAIN_LATER = 1013;
const BEATS_WHEN_FULL = 3;

/** @typedef {"online" | "lost" | "blocked"} Link It is blocked while no socket has ever opened. */

/**
 * @param {object} page
 * @param {string} page.probeUrl
 * @param {() => object} page.opening Returns the first message on each socket.
 * @param {(message: any) => void} page.receive
 * @param {(link: Link) => void} page.changed
 */
export function connect({ probeUrl, opening, receive, changed }) {
  /** @type {WebSocket | null} */
  let socket = null;
  let missed = 0;
  let beats = setInterval(beat, BEAT);
  let beatsToWait = 0;
  let everOpened = false;
  /** @type {Link | null} */
  let link = null;

  /** @param {Link} now */
  function report(now) {
    if (now !== link) changed(now);
    link = now;
  }

  /** @param {object} message */
  function send(message) {
    if (socket && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  }

  /** Give the socket one beat to show that it lives. */
  function check() {
    if (!socket || socket.readyState !== WebSocket.OPEN) return;
    missed = MISSED_BEATS;
    send({});
    clearInterval(beats);
    beats = setInterval(beat, BEAT);
  }

  function open() {
    socket = new WebSocket(location.origin.replace("http", "ws"), "marketday.page");
    missed = MISSED_BEATS - BEATS_TO_OPEN;
    socket.onopen = () => {
      everOpened = true;
      send(opening());
    };
    socket.onclose = ({ code }) => {
      if (code === TRY_AGAIN_LATER) beatsToWait = BEATS_WHEN_FULL;
      drop();
    };
    socket.onmessage = (event) => {
      missed = 0;
      report("online");
      if (event.data !== "{}") receive(JSON.parse(event.data));
    };
  }

  function drop() {
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    if (everOpened) report("lost");
  }

  function beat() {
    missed += 1;
    beatsToWait -= 1;
    if (missed > MISSED_BEATS) drop();
  }

  async function probe() {
    // A hidden tab must not take the seat from the one that is in use.
    if (socket || document.hidden || beatsToWait > 0) return;
    const controller = new AbortController();
    setTimeout(() => controller.abort(), PROBE_PATIENCE);
    const answer = await fetch(probeUrl, { cache: "no-store", signal: controller.signal }).catch(() => null);
    if (answer && !socket) open();
  }

  open();
  setTimeout(() => everOpened || report("blocked"), BEATS_TO_DOUBT * BEAT);
  setInterval(probe, PROBE);
  return { send, check };
}
