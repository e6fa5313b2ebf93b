// A bot for both games, with no dependencies. It follows docs/protocol.md.
//
//   node bot.mjs ws://localhost:7117 GAME SEATS [HOUSE_BOT...]
//
// It needs Node 22, or Node 20 with --experimental-websocket.
import { createHash, randomBytes } from "node:crypto";

const [url, game, seats, ...bots] = process.argv.slice(2);
const hash = (text) => createHash("sha256").update(text).digest("hex");
const [token, value] = [randomBytes(16).toString("hex"), randomBytes(16).toString("hex")];
let socket, id, terms, view, prompt, paused;

// The strategy: change this.
function choose(view, legal) {
  const find = (name) => legal.find((entry) => entry.move === name);
  if (view.game === "auction") {
    const cheapest = find("bids")?.low;
    if (cheapest && (!find("pass") || cheapest <= view.money[view.seat] / 5)) {
      return { move: "bid", amount: cheapest };
    }
    return find("pass") ?? legal.at(-1);
  }
  const buys = legal.filter((entry) => entry.move === "buy");
  const winner = buys.find((buy) => buy.tile === view.pack.winning_tile);
  const any = buys[Math.floor(Math.random() * buys.length)];
  return find("sell") ?? winner ?? any ?? find("done") ?? find("pass");
}

function hear(notice) {
  switch (notice.type) {
    case "welcome": {
      const player = { name: "Node", token, commitment: hash(value) };
      if (id) return send({ type: "resume", id, token });
      return send({ type: "quick_match", player, game, seats: Number(seats), bots });
    }
    case "seated":
      return (id = notice.id);
    case "table":
      if (paused && !notice.paused) answer();
      return (paused = notice.paused);
    case "dealing":
      terms ??= notice.terms;
      if (JSON.stringify(terms) !== JSON.stringify(notice.terms)) fail("The terms have changed.");
      return send({ type: "reveal", value });
    case "snapshot":
      ({ view, prompt } = notice);
      return answer();
    case "update":
      notice.changes.forEach(apply);
      if (notice.prompt || !view.to_move.includes(view.seat)) prompt = notice.prompt;
      return notice.prompt && answer();
    case "ended":
      return finish(notice.proof);
    case "refused":
      // After these the game goes on, and a new prompt will come.
      if (!["paused", "too_late", "already_moved", "stale_prompt"].includes(notice.code)) {
        fail(notice.text);
      }
  }
}

function apply(change) {
  const parent = change.slice(0, -2).reduce((part, key) => part?.[key], view);
  if (parent) parent[change.at(-2)] = change.at(-1);
}

function answer() {
  if (prompt) send({ type: "play", prompt: prompt.id, move: choose(view, prompt.legal) });
}

// This checks the commitments. `marketday verify` checks the cards too.
function finish({ secret, values }) {
  const kept = values.every((each, at) => each === null || hash(each) === terms.commitments[at]);
  const honoured = kept && hash(secret) === terms.commitment && values[view.seat] === value;
  const { winners, totals } = view.result;
  console.log(JSON.stringify({ game, seat: view.seat, winners, totals, honoured }));
  socket.onerror = socket.onclose = null;
  socket.close();
}

function send(request) {
  socket.send(JSON.stringify(request));
}

function fail(text) {
  console.error(text);
  process.exit(1);
}

function connect() {
  socket = new WebSocket(url, "marketday.v1.json");
  socket.onopen = () => send({ type: "hello", password: process.env.MARKETDAY_PASSWORD ?? "" });
  socket.onmessage = ({ data }) => hear(JSON.parse(data));
  // A broken link may raise either event, or both.
  socket.onerror = socket.onclose = () => {
    socket.onerror = socket.onclose = null;
    if (id) setTimeout(connect, 500);
    else fail(`No server answers at ${url}.`);
  };
}

if (!seats) fail("Usage: node bot.mjs ws://HOST:7117 GAME SEATS [HOUSE_BOT...]");
if (!globalThis.WebSocket) fail("Use Node 22, or run Node 20 with --experimental-websocket.");
connect();
