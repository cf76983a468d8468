import "./output.css";
import Anser from "anser";
import { useMemo } from "react";
import { t } from "#i18n";
import { CopyButton } from "../ui/copy-button.tsx";

/** More would take the browser too long to lay out. Copy still has all of it. */
export const SHOWN_CHARS = 200_000;

type Span = { readonly text: string; readonly className?: string };

/** Colours come from the theme, since a terminal's own are unreadable on one background or the other. */
function terminalSpans(text: string): Span[] {
  // A progress bar redraws its line after each carriage return.
  const lines = text.split("\n").map((line) => line.slice(line.trimEnd().lastIndexOf("\r") + 1));
  return Anser.ansiToJson(lines.join("\n"), { use_classes: true, remove_empty: true, hyperlinks: true }).map(
    ({ content, fg, decorations }) => ({
      text: content,
      className: [fg?.replace("bright-", ""), ...decorations.map((name) => `ansi-${name}`)].join(" "),
    }),
  );
}

/** The file that a diff begins with, which then is its title. */
const DIFF_HEADER = /^--- .*\n\+\+\+ (?!\/dev\/null)(.*)\n/;

const DIFF_CLASSES = new Map([
  ["+", "diff-added"],
  ["-", "diff-removed"],
  ["@", "diff-place"],
]);

function diffSpans(text: string): Span[] {
  return text.split(/(?<=\n)/).map((line) => {
    const header = /^(\+\+\+|---) /.test(line);
    return { text: line, className: `diff-line ${header ? "diff-place" : (DIFF_CLASSES.get(line.charAt(0)) ?? "")}` };
  });
}

type OutputProps = { title: string; text: string; diff?: boolean };

/** Text from a tool, a job or a file, which scrolls inside itself. */
export function Output({ title, text, diff }: OutputProps) {
  const [header = "", file = title] = (diff && DIFF_HEADER.exec(text)) || [];
  const spans = useMemo(
    () => (diff ? diffSpans : terminalSpans)(text.slice(header.length, SHOWN_CHARS)),
    [text, header, diff],
  );
  return (
    <figure className="output">
      <figcaption>
        <span className="truncate">{file}</span>
        {text.length > SHOWN_CHARS && <span className="badge">{t("thread.shortened")}</span>}
        <CopyButton text={() => Anser.ansiToText(text)} />
      </figcaption>
      {text && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre tabIndex={0}>
          {spans.map((span, index) => (
            <span key={index} className={span.className}>
              {span.text}
            </span>
          ))}
        </pre>
      )}
    </figure>
  );
}
