// Starting servers and commands on chosen cores, and reading what they use.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export const PYTHON = process.env.PYTHON;
export const SERVER_CPU = process.env.SERVER_CPU ?? "0";
export const BOTH_CPUS = `${SERVER_CPU},${process.env.DRIVER_CPU ?? "1"}`;
export const MARKETDAY = [PYTHON, "-m", "marketday"];
/** The command of another version of Market Day to compare with, if there is one. */
export const BASELINE = process.env.BASELINE ? [process.env.BASELINE, "-m", "marketday"] : null;
export const serveCommand = (marketday) => [
  ...marketday, "serve", "--host", "127.0.0.1", "--port", "0",
  "--limit", "connections=12000", "--limit", "tables=12000",
  "--limit", "connections_per_address=12000", "--limit", "tables_per_address=12000",
  "--durable", // It is the default, but not in every version that may be the baseline.
];
export const SERVE = serveCommand(MARKETDAY);
const READY = /(?:^port |ws:\/\/127\.0\.0\.1:)(\d+)/;

const children = new Set();
const folders = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => fail(signal));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function freshFolder() {
  folders.push(resolve(mkdtempSync("data-")));
  return folders.at(-1);
}

function start(command, { cpus = SERVER_CPU, folder = freshFolder() }) {
  const env = {
    PATH: process.env.PATH, NODE_ENV: "production", MARKETDAY_HOME: folder, MARKETDAY_DISCOVERY: "off",
  };
  const stdio = ["ignore", "pipe", "inherit"];
  const child = spawn("taskset", ["-c", cpus, ...command], { cwd: folder, env, stdio });
  children.add(child);
  return child.on("exit", () => children.delete(child));
}

/** Runs a command to its end. `where` may give its `cpus` and its data `folder`. */
export async function runCommand(command, where = {}) {
  const begun = performance.now();
  const child = start(command, where);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  if (status !== 0) fail(`${command.join(" ")} failed`);
  return { output, ms: performance.now() - begun };
}

export async function startServer(command, where = {}) {
  const begun = performance.now();
  const child = start(command, where);
  child.on("exit", () => child.killed || fail("the server exited"));
  const port = await new Promise((found) => {
    createInterface(child.stdout).on("line", (line) => READY.test(line) && found(+line.match(READY)[1]));
  });
  const proc = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  return {
    port,
    startupMs: performance.now() - begun,
    rssKiB: () => +proc("status").match(/VmRSS:\s*(\d+)/)[1],
    cpuUs: () => readdirSync(`/proc/${child.pid}/task`)
      .reduce((sum, thread) => sum + parseInt(proc(`task/${thread}/schedstat`)) / 1e3, 0),
    stop: (signal = "SIGKILL") => child.kill(signal) && once(child, "exit"),
  };
}

/** CPU time used or stolen on the whole machine; /proc/stat counts in 10 ms ticks. */
export function machineUs() {
  const [user, nice, system, , , irq, softirq, steal] =
    readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9).map(Number);
  return (user + nice + system + irq + softirq + steal) * 1e4;
}
