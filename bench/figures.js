export const BRIEF = Boolean(process.env.BRIEF);

/** A count or a duration, cut to a tenth for a trial of the benchmark itself. */
export const sized = (amount) => (BRIEF ? Math.ceil(amount / 10) : amount);
export const round = (x, places = 0) => +x.toFixed(places);
export const quantile = (xs, q) => Float64Array.from(xs).sort()[Math.floor(q * (xs.length - 1))];

export function median(xs) {
  const sorted = Float64Array.from(xs).sort();
  return (sorted[(xs.length - 1) >> 1] + sorted[xs.length >> 1]) / 2;
}
