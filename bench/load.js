// The load that every server gets, and how it is measured.
import { setTimeout as sleep } from "node:timers/promises";
import { quantile, round, sized } from "./figures.js";
import { SEATS } from "./game.js";
import { fail, machineUs } from "./processes.js";

let tableCount = 0;

/** Seats `count` tables. A table's play() resolves once all seats have seen the move. */
export async function openTables(server, join, count) {
  const tables = [];
  while (tables.length < count) {
    let waiting = 0, bytes, done;
    const table = await join(server.port, tableCount++, (size) => {
      bytes += size;
      if (--waiting < 0) fail("an update arrived that no move explains");
      if (waiting === 0) done(performance.now());
    });
    async function play() {
      [waiting, bytes] = [SEATS.length, 0];
      const seen = new Promise((resolve) => (done = resolve));
      const sentAt = await table.move();
      return { ms: (await seen) - sentAt, bytes };
    }
    tables.push({ ...table, play });
  }
  return tables;
}

export function closeTables(tables) {
  for (const table of tables) table.close();
}

/** Plays on `tables`, flat out or with random gaps that average `gapMs`, and closes them. */
export async function load(server, tables, { gapMs = 0, warmUpMs, measureMs }) {
  let latencies = [], bytes = 0, running = true;
  const loops = tables.map(async (table) => {
    // What is left of a gap that is under way, so that the rate is even from the start.
    let due = performance.now() + 2 * gapMs * (1 - Math.sqrt(Math.random()));
    while (running) {
      if (gapMs) await sleep(Math.max(0, due - performance.now()));
      const result = await table.play();
      latencies.push(result.ms);
      bytes += result.bytes;
      due += Math.random() * 2 * gapMs;
    }
  });
  await sleep(sized(warmUpMs));
  [latencies, bytes] = [[], 0];
  const before = {
    ms: performance.now(), server: server.cpuUs(), driver: process.cpuUsage(), machine: machineUs(),
  };
  await sleep(sized(measureMs));
  const elapsedUs = (performance.now() - before.ms) * 1e3;
  const serverUs = server.cpuUs() - before.server;
  const { user, system } = process.cpuUsage(before.driver);
  const othersUs = machineUs() - before.machine - serverUs - user - system;
  const moves = latencies.length || fail("no move was answered in the time measured");
  const figures = {
    moves_per_s: round(moves / elapsedUs * 1e6),
    cpu_us_per_move: round(serverUs / moves, 1),
    p50_ms: round(quantile(latencies, 0.5), 3),
    p99_ms: round(quantile(latencies, 0.99), 3),
    bytes_per_move_per_seat: round(bytes / moves / SEATS.length, 1),
    server_busy: round(serverUs / elapsedUs, 2),
    driver_busy: round((user + system) / elapsedUs, 2),
    others_busy: round(Math.max(0, othersUs) / elapsedUs, 2),
  };
  running = false;
  await Promise.all(loops);
  closeTables(tables);
  return figures;
}

/** How a server's RSS has grown from `idleKiB`, now that it holds `tables`. */
export function growth(server, idleKiB, tables) {
  const seated = server.rssKiB();
  return {
    idle_mib: round(idleKiB / 1024, 1),
    seated_mib: round(seated / 1024, 1),
    kib_per_seat: round((seated - idleKiB) / tables.length / SEATS.length, 1),
  };
}
