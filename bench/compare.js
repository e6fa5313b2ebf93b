// Runs the servers in turn, round after round, and prints Markdown tables of the results.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { BRIEF, median } from "./figures.js";
import { BASELINE } from "./processes.js";

const SERVERS = {
  marketday: ["Market Day", "marketday"],
  ...(BASELINE && { baseline: ["Baseline", "baseline"] }),
  whole: ["boardgame.io", "boardgameio"],
  delta: ["boardgame.io, patches", "boardgameio", "--delta"],
  colyseus: ["Colyseus", "colyseus"],
  floor: ["Floor", "floor", "--uvloop", "--sqlite", "FULL"],
};
const cpu = (run) => run.saturated.cpu_us_per_move;
const bytes = (run) => run.saturated.bytes_per_move_per_seat;
const p99 = (run) => run.paced.p99_ms;
const memory = (run) => run.rss.kib_per_seat;
const COLUMNS = {
  "CPU µs a move": cpu,
  "Bytes a move a seat": bytes,
  "p50 ms": (run) => run.paced.p50_ms,
  "p99 ms": p99,
  "KiB a seat": memory,
  "Start-up ms": (run) => run.startup_ms,
};

/** One run of the driver. Its JSON line goes to stderr, as progress and for keeping. */
function bench(...args) {
  const stdio = ["ignore", "pipe", "inherit"];
  const { status, stdout } = spawnSync(process.execPath, ["bench.js", ...args], { stdio });
  if (status !== 0) process.exit(1);
  process.stderr.write(stdout);
  return JSON.parse(stdout);
}

const shown = (x) => (x >= 100 ? Math.round(x) : +x.toPrecision(x >= 1 ? 3 : 2)).toLocaleString("en");

function withSpread(xs) {
  const spread = xs.length > 1 ? ` (${shown(Math.min(...xs))}–${shown(Math.max(...xs))})` : "";
  return shown(median(xs)) + spread;
}

function printTable(headings, rows) {
  const lines = [headings, headings.map(() => "---"), ...rows];
  console.log(lines.map((cells) => `| ${cells.join(" | ")} |\n`).join(""));
}

/** Rows of [measure, a figure for each round]. */
function ratios(rounds) {
  const each = (figure) => rounds.map(figure);
  const over = (figure, ...peers) =>
    each((runs) => figure(runs.marketday) / Math.min(...peers.map((peer) => figure(runs[peer]))));
  const overColyseus = (key) => each((runs) => runs.startup[key] / runs.startup.colyseus_ms);
  const peers = ["whole", "delta", "colyseus"];
  return [
    ["CPU a move ÷ boardgame.io's best", over(cpu, "whole", "delta")],
    ["CPU a move ÷ the floor's", over(cpu, "floor")],
    ["CPU a move ÷ Colyseus's", over(cpu, "colyseus")],
    ["Bytes a move a seat", each((runs) => bytes(runs.marketday))],
    ["Bytes ÷ Colyseus's", over(bytes, "colyseus")],
    ["p99 ÷ the best peer's", over(p99, ...peers)],
    ["p99 ÷ the floor's", over(p99, "floor")],
    ["Memory a seat ÷ the best peer's", over(memory, ...peers)],
    ["Memory a seat ÷ the floor's", over(memory, "floor")],
    ["Arena µs a move", each((runs) => runs.arena.us_per_move)],
    ["Arena move ÷ the floor's", each((runs) => runs.arena.us_per_move / cpu(runs.floor))],
    ["Arena speed-up on two cores", each((runs) => runs.arena.speed_up)],
    ["`marketday --help` ÷ Colyseus's start-up", overColyseus("help_ms")],
    ["`serve` until ready ÷ Colyseus's start-up", overColyseus("serve_ms")],
    ...(BASELINE ? [
      ["CPU a move ÷ the baseline's", over(cpu, "baseline")],
      ["p99 ÷ the baseline's", over(p99, "baseline")],
      ["Memory a seat ÷ the baseline's", over(memory, "baseline")],
      ["Bytes ÷ the baseline's", over(bytes, "baseline")],
      ["Start-up ÷ the baseline's", each(({ startup }) => startup.serve_ms / startup.baseline_ms)],
      ["Arena move ÷ the baseline's", each(({ arena }) => arena.us_per_move / arena.baseline_us_per_move)],
    ] : []),
  ];
}

function longChecks() {
  const { small, large } = bench("scale");
  const { few, many } = bench("stored");
  const restore = bench("restore");
  const { alone, spectators, experts } = bench("neighbours");
  const seats = `${shown(large.seats)} seats ÷ ${shown(small.seats)}`;
  const games = `${shown(many.games)} stored games ÷ ${shown(few.games)}`;
  return [
    [`CPU a move, ${seats}`, [large.cpu_us_per_move / small.cpu_us_per_move]],
    [`Memory a seat, ${seats}`, [large.kib_per_seat / small.kib_per_seat]],
    [`\`serve\` until ready, ${games}`, [many.serve_ms / few.serve_ms]],
    [`Idle memory, ${games}`, [many.idle_mib / few.idle_mib]],
    [`\`history\`, ${games}`, [many.history_ms / few.history_ms]],
    [`Seconds to restore ${shown(restore.tables)} tables and resume each`, [restore.resumed_ms / 1e3]],
    ["A table's p99 ms, alone", [alone.p99_ms]],
    ["A table's p99 ms, beside 100 spectators", [spectators.p99_ms]],
    ["A table's p99 ms, beside `expert` bots", [experts.p99_ms]],
  ];
}

const [what, count = "3"] = process.argv.slice(2);
if (!/^[1-9]$/.test(count)) {
  console.error(`usage: run ${what} [ROUNDS], with 1 to 9 rounds`);
  process.exit(1);
}
const rounds = Array.from({ length: +count }, () => ({
  ...Object.fromEntries(Object.entries(SERVERS).map(([key, [, ...args]]) => [key, bench(...args)])),
  startup: bench("startup"),
  arena: bench("arena"),
}));
const rows = [...ratios(rounds), ...(what === "all" ? longChecks() : [])];

if (BRIEF) console.log("**A brief trial: these figures mean nothing.**\n");
printTable(["Server", ...Object.keys(COLUMNS)], Object.entries(SERVERS).map(([key, [title]]) => [
  title, ...Object.values(COLUMNS).map((figure) => withSpread(rounds.map((runs) => figure(runs[key])))),
]));
printTable(["Market Day", "Figure"], rows.map(([measure, figures]) => [measure, withSpread(figures)]));
const others = rounds.flatMap((runs) => Object.keys(SERVERS).map((key) => runs[key].saturated.others_busy));
console.log(
  `Median (lowest–highest) of ${count} interleaved rounds on ${cpus()[0].model}. ` +
  `Other programs used up to ${Math.max(...others)} cores.`,
);
