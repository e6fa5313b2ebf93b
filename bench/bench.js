// The driver: measures one server, or makes one check of Market Day, and prints one JSON line.
import { setTimeout as sleep } from "node:timers/promises";
import { CHECKS } from "./checks.js";
import { BRIEF, median, round, sized } from "./figures.js";
import { SEATS } from "./game.js";
import { closeTables, growth, load, openTables } from "./load.js";
import { PEERS } from "./peers.js";
import { fail, startServer } from "./processes.js";

/** Growth of a fresh server's RSS once 1000 seats are taken and each has moved once. */
async function memory(server, join) {
  const idle = server.rssKiB();
  const tables = await openTables(server, join, sized(250));
  for (const table of tables) for (const _ of SEATS) await table.play();
  const figures = growth(server, idle, tables);
  closeTables(tables);
  await sleep(500);
  return figures;
}

async function measurePeer(name, options) {
  const { command, join } = PEERS[name];
  const report = { peer: [name, ...options].join(" ") };
  const startups = [];
  async function withServer(measure) {
    const server = await startServer([...command, ...options]);
    startups.push(server.startupMs);
    await measure?.(server);
    await server.stop();
  }

  await withServer();
  await withServer(async (server) => (report.rss = await memory(server, join)));
  await withServer(async (server) => {
    const play = async (count, how) => load(server, await openTables(server, join, sized(count)), how);
    report.saturated = await play(50, { warmUpMs: 3000, measureMs: 4000 });
    report.one_table = await play(1, { warmUpMs: 500, measureMs: 1500 });
    report.paced = await play(250, { gapMs: 500, warmUpMs: 1000, measureMs: 8000 });
    await sleep(300);
  });
  return { ...report, startup_ms: round(median(startups)) };
}

const [name, ...options] = process.argv.slice(2);
const names = [...Object.keys(PEERS), ...Object.keys(CHECKS)];
if (!names.includes(name)) fail(`usage: run ${names.join("|")}|compare|all`);
setTimeout(fail, 240_000, "timed out");

const report = name in PEERS
  ? await measurePeer(name, options)
  : { check: name, ...(await CHECKS[name]()) };
console.log(JSON.stringify(BRIEF ? { ...report, brief: true } : report));
process.exit(0);
