import { seededRandom } from "../support/fake-runtime.ts";

const VOCABULARY = 50_000;
const known = [];

/** The made-up word of that rank. Rarer words are longer. */
export function wordOf(rank) {
  if (known[rank]) return known[rank];
  const letters = seededRandom(rank);
  const length = 3 + Math.floor(Math.log10(rank) * 1.2);
  known[rank] = Array.from({ length }, () => "etaoinshrdlucmfwypvbgkjqxz"[Math.floor(letters() ** 2 * 26)]).join("");
  return known[rank];
}

/** For a uniform `draw` in [0, 1), the frequencies follow Zipf's law, as a language's do. */
export const wordAt = (draw) => wordOf(Math.floor(VOCABULARY ** draw));
