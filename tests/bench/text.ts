/** Generated text. Each run draws new text, unless `BENCH_SEED` repeats an earlier one. */
import { seededRandom } from "../support/fake-runtime.ts";
import { wordAt } from "./words.ts";

const SEED = Number(process.env.BENCH_SEED ?? Date.now() % 100_000);
console.log(`BENCH_SEED=${SEED}`);

const TOKEN_CHARS = 4;
const random = seededRandom(SEED);
const times = (least, most, make) => Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, make);
const word = () => wordAt(random());

export const words = (least, most = least) => times(least, most, word).join(" ");

const MARKS = [(text) => `**${text}**`, (text) => `\`${text}\``, (text) => `*${text}*`, (text) => `${text} 🚀`];
const sentence = () => `${words(3, 8)} ${MARKS[Math.floor(random() * MARKS.length)](words(1, 2))} ${words(2, 6)}.`;
const row = (cell) => `| ${times(3, 3, cell).join(" | ")} |`;
const codeLines = () => [
  `function ${word()}_(${word()}_, limit = ${Math.floor(random() * 1000)}) {`,
  `  // ${words(3, 6)}`,
  ...times(1, 4, () => `  const ${word()}_ = await ${word()}_.${word()}("${words(1, 3)}");`),
  "}",
];

const BLOCKS = [
  () => `## ${words(2, 5)}`,
  () => times(2, 4, sentence).join(" "),
  () => times(3, 5, () => `- ${sentence()}`).join("\n"),
  () => ["```js", ...codeLines(), "```"].join("\n"),
  () => `${sentence()} See [${words(2)}](https://example.com/${word()}).`,
  () => [row(word), row(() => "---"), ...times(2, 5, () => row(() => words(1, 2)))].join("\n"),
  () => times(2, 4, (_, index) => `${index + 1}. ${sentence()}`).join("\n"),
];

function fill(chars, next) {
  let text = "";
  while (text.length < chars) text += next();
  return text;
}

/** Whole blocks, at least that long: headings, prose, lists, code and tables in turn. */
export function markdown(chars) {
  let index = Math.floor(random() * BLOCKS.length);
  return fill(chars, () => `${BLOCKS[index++ % BLOCKS.length]()}\n\n`);
}

export const codeBlock = (chars) => `\`\`\`js\n${fill(chars, () => `${codeLines().join("\n")}\n`)}\`\`\`\n\n`;

export const tokensOf = (text) => text.match(new RegExp(`.{1,${TOKEN_CHARS}}`, "gsu"));

/** A word that occurs nowhere else. */
export const marker = () => `Mark${crypto.randomUUID().slice(0, 8)}`;

/** A thread with a marker for its `title` and another, `last`, at its end. Its messages average about 330 characters. */
export function transcript(count) {
  const last = marker();
  const messages = Array.from({ length: count }, (_, index) => ({
    id: `m${index + 1}`,
    parentId: index ? `m${index}` : null,
    seq: index + 1,
    role: index % 2 ? "assistant" : "user",
    parts: [{ type: "text", text: index % 2 ? markdown(450) + (index === count - 1 ? last : "") : words(10, 25) }],
  }));
  return { title: marker(), settings: {}, messages, last };
}
