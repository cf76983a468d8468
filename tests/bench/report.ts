const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const figure = (value) => (value === undefined ? "" : digits.format(value));

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

/** The median of what `sample` returns in that many runs. */
export async function median(runs, sample) {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await sample(run));
  return quantile(values, 0.5);
}

/** A target. It is undefined if its limit rests on a column that was not run. */
const target = (sign, holds) => (limit, reason) =>
  Number.isFinite(limit)
    ? { text: `${sign} ${figure(limit)}${reason ? ` (${reason})` : ""}`, holds: (value) => holds(value, limit) }
    : undefined;
export const atMost = target("≤", (value, limit) => value <= limit);
export const atLeast = target("≥", (value, limit) => value >= limit);

/** Runs each column that `filter` matches: a function that returns its figures by key. One that fails is left empty. */
export async function measure(columns, filter) {
  const results = {};
  for (const [name, column] of Object.entries(columns)) {
    if (!filter.test(name)) continue;
    console.error(`Measuring ${name}`);
    results[name] = await column().catch((error) => {
      console.error(error);
      process.exitCode = 1;
      return {};
    });
  }
  return results;
}

/** Prints a Markdown table. A row is `[key, label, ...targets]`, and the columns that match `judged` must meet them. */
export function printTable(title, results, rows, judged = /./) {
  const columns = Object.keys(results);
  const lines = rows.map(([key, label, ...targets]) => {
    const set = targets.filter(Boolean);
    const values = columns.map((column) => results[column][key]);
    const tested = values.map((value, index) => value !== undefined && judged.test(columns[index]) && set.length > 0);
    const misses = values.map((value, index) => tested[index] && !set.every(({ holds }) => holds(value)));
    const cells = values.map((value, index) => (misses[index] ? `**${figure(value)}**` : figure(value)));
    const verdict = misses.includes(true) ? "**no**" : "yes";
    return [label, ...cells, set.map(({ text }) => text).join(", "), tested.includes(true) ? verdict : ""];
  });
  const head = [title, ...columns, "Target", "Met"];
  console.log(`\n${[head, head.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}
