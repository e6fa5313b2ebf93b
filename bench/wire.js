// Market Day's msgpack messages by name. On the wire each is an array: its tag, then its fields.
import { execFileSync } from "node:child_process";
import { PYTHON } from "./processes.js";

const { subprotocol, types } = JSON.parse(execFileSync(PYTHON, ["wire.py"]));

export const SUBPROTOCOL = subprotocol;
export const tagOf = (type) => types[type].tag;

/** The fields that are not given must be the last, and then take their defaults. */
export function write(type, values = {}) {
  const { tag, fields } = types[type];
  const given = fields.slice(0, Object.keys(values).length).map((field) => values[field]);
  return tag === null ? given : [tag, ...given];
}

export function read(type, array) {
  const { tag, fields } = types[type];
  const first = tag === null ? 0 : 1;
  const values = {};
  for (let at = 0; at < fields.length; at++) values[fields[at]] = array[first + at];
  return values;
}

/** Applies a diff in place. Each change is [field, ...indexes, value]. */
export function patch(view, changes) {
  for (const change of changes) {
    let holder = view;
    let key = types.AuctionView.fields[change[0]];
    for (let at = 1; at < change.length - 1; at++) [holder, key] = [holder[key], change[at]];
    holder[key] = change.at(-1);
  }
}
