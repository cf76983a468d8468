import { CopyButton } from "../ui/copy-button.tsx";

/** Text from a tool or a file, which scrolls inside itself. */
export function Output({ title, text }: { title: string; text: string }) {
  return (
    <figure className="output">
      <figcaption>
        <span className="truncate">{title}</span>
        <CopyButton text={() => text} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      {text && <pre tabIndex={0}>{text}</pre>}
    </figure>
  );
}
