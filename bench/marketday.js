// Bots at a Market Day server. Each keeps its own view from the diffs, and plays from that.
import { EventEmitter, once } from "node:events";
import { pack, unpack } from "msgpackr";
import WebSocket from "ws";
import { SEATS, chooseBid, pickOne } from "./game.js";
import { fail } from "./processes.js";
import { SUBPROTOCOL, patch, read, tagOf, write } from "./wire.js";

// With this house rule, a raise must top the highest bid, as it must at the peers.
const AUCTION = { game: "auction", seats: SEATS.length, options: { raise_over: "highest" } };
const PLAYER = write("Player", { name: "Bot" });
const [UPDATE, SNAPSHOT, SEATED, REFUSED] = ["Update", "Snapshot", "Seated", "Refused"].map(tagOf);

/** One connection. Emits "seated", "snapshot", and "update" with the frame's size. */
export class Guest extends EventEmitter {
  static async connect(port) {
    const guest = new Guest();
    guest.socket = new WebSocket(`ws://127.0.0.1:${port}`, SUBPROTOCOL)
      .on("message", (data) => guest.#receive(data))
      .on("close", (code) => guest.leaving || fail(`the server closed a connection (${code})`));
    await once(guest.socket, "open");
    guest.send("Hello");
    await once(guest.socket, "message");
    return guest;
  }

  send(type, values) {
    this.socket.send(pack(write(type, values)));
  }

  /** Sends a request, and waits for the event that answers it. */
  ask(type, values, answer) {
    this.send(type, values);
    return once(this, answer);
  }

  open(bots = []) {
    return this.ask("Open", { player: PLAYER, ...AUCTION, bots }, "seated");
  }

  close() {
    this.leaving = true;
    this.socket.close();
  }

  /** Makes this seat's move, and returns the time of sending. */
  move() {
    const { id, legal } = read("Prompt", this.prompt);
    const move = chooseMove(this.view);
    if (!legal.some((entry) => allows(entry, move))) fail("the view and the prompt disagree");
    this.prompt = null;
    const sentAt = performance.now();
    this.send("Play", { move, prompt: id });
    return sentAt;
  }

  #receive(data) {
    const notice = unpack(data);
    if (notice[0] === UPDATE) {
      const { step, changes, prompt } = read("Update", notice);
      if (step !== ++this.step) fail("an update is out of order");
      patch(this.view, changes);
      this.prompt = prompt ?? this.prompt;
      this.emit("update", data.length);
    } else if (notice[0] === SNAPSHOT) {
      const { step, view, prompt } = read("Snapshot", notice);
      Object.assign(this, { step, prompt, view: read("AuctionView", view) });
      this.emit("snapshot");
    } else if (notice[0] === SEATED) {
      this.seated = read("Seated", notice);
      this.emit("seated");
    } else if (notice[0] === REFUSED) {
      fail(`the server refused: ${read("Refused", notice).text}`);
    }
  }
}

function chooseMove({ seat, stage, round, bids, money, sheet }) {
  if (stage === "selling") {
    const [product] = pickOne(sheet[seat].filter(([, , cheque]) => !cheque));
    return write("Pick", { product });
  }
  const amount = chooseBid(bids, seat, money[seat], round - 1);
  return amount ? write("Bid", { amount }) : write("Pass");
}

function allows(entry, move) {
  if (entry[0] !== tagOf("Bids")) return entry[0] === move[0] && entry[1] === move[1];
  const { low, high } = read("Bids", entry);
  return move[0] === tagOf("Bid") && low <= move[1] && move[1] <= high;
}

export const connectAll = (port, count) =>
  Promise.all(Array.from({ length: count }, () => Guest.connect(port)));

/** As the peers' join(). Any `spectators` follow the bots from game to game. */
export async function joinMarketDay(port, _table, onUpdate, spectators = []) {
  const guests = await connectAll(port, SEATS.length);
  const [host, ...others] = guests;
  for (const guest of guests) guest.on("update", onUpdate);

  async function newGame() {
    const watching = spectators.filter((spectator) => spectator.view && !spectator.view.result);
    await Promise.all(watching.map(untilOver));
    await host.open();
    const { table } = host.seated;
    await Promise.all(spectators.map((guest) => guest.ask("Watch", { name: "Fan", table }, "seated")));
    for (const guest of others) guest.send("Join", { player: PLAYER, table });
    await Promise.all(guests.map((guest) => once(guest, "snapshot")));
  }

  await newGame();
  return {
    host,
    async move() {
      if (host.view.result) await newGame();
      const [seat] = host.view.to_move;
      return guests.find((guest) => guest.seated.seat === seat).move();
    },
    close: () => [...guests, ...spectators].forEach((guest) => guest.close()),
  };
}

async function untilOver(guest) {
  while (!guest.view.result) await once(guest, "update");
}
