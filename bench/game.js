// The auction's rules and bot, shared by every peer. The rules only assign fields and
// push to or splice arrays, so they run on plain objects and on Colyseus schemas alike.
export const SEATS = [0, 1, 2, 3];
const ROUNDS = 6;
const OPENING_BIDS = [1, 2, 3, 4];

const random = (n) => Math.floor(Math.random() * n);
const replace = (array, items) => {
  array.splice(0, array.length);
  array.push(...items);
};
const highestBid = (state) => Math.max(...state.players.map((p) => p.bid));

function shuffledDeck(step) {
  const deck = Array.from({ length: 24 }, (_, i) => (i + 1) * step);
  for (let i = deck.length - 1; i > 0; i--) {
    const j = random(i + 1);
    [deck[i], deck[j]] = [deck[j], deck[i]];
  }
  return deck;
}

// Rounds 0-5 are for buying, 6-11 for selling, and 12 means the game is over.
export const isOver = (state) => state.round === 2 * ROUNDS;

function startRound(state, deck, round) {
  state.round = round;
  replace(state.offer, deck.splice(0, 4).sort((a, b) => b - a));
  for (const p of state.players) Object.assign(p, { bid: 0, done: false, pick: 0 });
}

/** Resets `state` for a new game and returns the secret deck: products, then cheques. */
export function deal(state) {
  const deck = [...shuffledDeck(1), ...shuffledDeck(5)];
  state.turn = 0;
  for (const p of state.players) Object.assign(p, { cash: 60, shown: 0 });
  startRound(state, deck, 0);
  return deck;
}

/** Applies a move: a bid (0 passes) or a product to sell. Returns false if it is illegal. */
export function play(state, deck, seat, value) {
  if (!Number.isInteger(value) || state.players[seat].done) return false;
  return (state.round < ROUNDS ? buy : sell)(state, deck, seat, value);
}

function buy(state, deck, seat, bid) {
  const { players } = state;
  const me = players[seat];
  if (seat !== state.turn || bid < 0 || bid > me.cash) return false;
  const legal = me.bid === 0
    ? bid > 0 && players.every((p) => p.bid !== bid)
    : bid === 0 || bid > highestBid(state);
  if (!legal) return false;
  if (bid === 0) me.done = true;
  else me.bid = bid;

  const live = [1, 2, 3, 4].map((i) => (seat + i) % 4).filter((s) => !players[s].done);
  state.turn = live[0];
  if (live.length > 1) return true;
  [...players].sort((a, b) => b.bid - a.bid).forEach((p, rank) => {
    p.cash -= p.bid;
    p.hand.push(state.offer[rank]);
  });
  startRound(state, deck, state.round + 1);
  return true;
}

function sell(state, deck, seat, product) {
  const { players } = state;
  if (!players[seat].hand.includes(product)) return false;
  Object.assign(players[seat], { pick: product, done: true });
  if (!players.every((p) => p.done)) return true;
  [...players].sort((a, b) => b.pick - a.pick).forEach((p, rank) => {
    p.hand.splice(p.hand.indexOf(p.pick), 1);
    p.shown = p.pick;
    p.cash += state.offer[rank];
  });
  startRound(state, deck, state.round + 1);
  if (isOver(state)) for (const p of players) p.score = p.cash;
  return true;
}

/** Chooses the next [seat, value] from the four seats' own views, and checks their privacy. */
export function botMove(views) {
  const { round, turn, players } = views[0];
  const seat = round < ROUNDS ? turn : players.findIndex((p) => !p.done);
  const view = views[seat];
  const me = view.players[seat];
  const other = view.players[(seat + 1) % 4];
  if (view.deck || other.cash || other.hand?.length || other.pick) throw new Error("view leaks");

  if (round >= ROUNDS) return [seat, pickOne(me.hand)];
  return [seat, chooseBid(view.players.map((p) => p.bid), seat, me.cash, round)];
}

export const pickOne = (items) => items[random(items.length)];

/** The bid of the bot in `seat`, in a round counted from 0. A bid of 0 passes. */
export function chooseBid(bids, seat, cash, round) {
  if (bids[seat] === 0) return pickOne(OPENING_BIDS.filter((bid) => !bids.includes(bid)));
  const raise = Math.max(...bids) + 1;
  const reserve = OPENING_BIDS.length * (ROUNDS - 1 - round);
  return raise <= cash - reserve && Math.random() < 0.4 ? raise : 0;
}
