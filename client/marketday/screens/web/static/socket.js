// The page's websocket, which comes back by itself.
//
// A script cannot see pings, and a socket that died while the phone slept looks open, so the page
// sends a heartbeat. Browsers wait ever longer between websockets that fail, so while the server is
// away the page asks for it over HTTP, and opens a websocket only once it answers.

const BEAT = 1000;
const MISSED_BEATS = 3;
const BEATS_TO_OPEN = 10;
const ANSWER_ON_WAKING = 800;
const PROBE = 350;
const PROBE_PATIENCE = 4000;
const TRY_AGAIN_LATER = 1013;
const BEATS_WHEN_FULL = 3;

/**
 * @typedef {object} Listener
 * @property {() => object} opening The first message on each socket.
 * @property {(message: any) => void} receive
 * @property {(online: boolean) => void} changed
 */

export class Socket {
  /** @param {Listener} listener @param {string} probeUrl */
  constructor(listener, probeUrl) {
    this.listener = listener;
    this.probeUrl = probeUrl;
    /** @type {WebSocket | null} */
    this.socket = null;
    this.missed = 0;
    this.heard = 0;
    this.beatsToWait = 0;
    this.open();
    setInterval(() => this.beat(), BEAT);
    setInterval(() => this.probe(), PROBE);
  }

  /** @param {object} message */
  send(message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /** Find out at once whether the socket lives. */
  check() {
    const { socket, heard } = this;
    if (socket?.readyState !== WebSocket.OPEN) return;
    this.send({});
    setTimeout(() => {
      if (this.socket === socket && this.heard === heard) this.drop();
    }, ANSWER_ON_WAKING);
  }

  open() {
    const socket = new WebSocket(location.origin.replace("http", "ws"), "marketday.page");
    this.socket = socket;
    this.missed = MISSED_BEATS - BEATS_TO_OPEN;
    socket.onopen = () => this.send(this.listener.opening());
    socket.onclose = ({ code }) => {
      if (code === TRY_AGAIN_LATER) this.beatsToWait = BEATS_WHEN_FULL;
      this.drop();
    };
    socket.onmessage = (event) => {
      this.missed = 0;
      this.heard += 1;
      this.listener.receive(JSON.parse(event.data));
      this.listener.changed(true);
    };
  }

  drop() {
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = null;
    this.listener.changed(false);
  }

  beat() {
    this.missed += 1;
    this.beatsToWait -= 1;
    if (this.missed > MISSED_BEATS) this.drop();
    this.send({});
  }

  async probe() {
    // A hidden tab must not take the seat from the one that is in use.
    if (this.socket || document.hidden || this.beatsToWait > 0) return;
    const controller = new AbortController();
    setTimeout(() => controller.abort(), PROBE_PATIENCE);
    try {
      await fetch(this.probeUrl, { cache: "no-store", signal: controller.signal });
    } catch {
      return;
    }
    if (!this.socket) this.open();
  }
}
