// CPU a move with the servers taking short turns, so that a machine's drift hits them all alike.
import { round, sized } from "./figures.js";
import { openTables } from "./load.js";
import { PEERS } from "./peers.js";
import { BASELINE, startServer } from "./processes.js";

const SERVERS = {
  marketday: [],
  ...(BASELINE && { baseline: [] }),
  floor: ["--uvloop", "--sqlite", "FULL"],
  boardgameio: [],
  colyseus: [],
};
const [TURN_MS, WARM_UP_TURNS, TURNS] = [500, 6, 30];

/** Plays flat out for one turn, and returns the number of moves. */
async function takeTurn(tables) {
  const end = performance.now() + sized(TURN_MS);
  let moves = 0;
  await Promise.all(tables.map(async (table) => {
    for (; performance.now() < end; moves++) await table.play();
  }));
  return moves;
}

export async function turns() {
  const runs = [];
  for (const [name, options] of Object.entries(SERVERS)) {
    const server = await startServer([...PEERS[name].command, ...options]);
    runs.push({ name, server, tables: await openTables(server, PEERS[name].join, sized(50)) });
  }
  for (let turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
    for (const run of runs) {
      if (turn <= 0) Object.assign(run, { moves: 0, beforeUs: run.server.cpuUs() });
      run.moves += await takeTurn(run.tables);
    }
  }
  return Object.fromEntries(
    runs.map(({ name, server, beforeUs, moves }) => [name, round((server.cpuUs() - beforeUs) / moves, 1)]),
  );
}
