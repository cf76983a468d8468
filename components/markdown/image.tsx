import { ImageIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "#i18n";

const EMBEDDED = /^data:image\/(?:png|jpeg|gif|webp);/i;

/** The page's policy lets no image load from a server, so the bytes are fetched, with nothing that names the user. */
async function download(url: string, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { credentials: "omit", referrerPolicy: "no-referrer", signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const blob = await response.blob();
  // A blob's address has the extension's origin, which a page or an SVG opened from it must not get.
  return URL.createObjectURL(blob.slice(0, blob.size, "application/octet-stream"));
}

function Downloaded({ url, alt }: { url: URL; alt: string }) {
  const [state, setState] = useState<"loading" | "failed" | { source: string }>("loading");

  useEffect(() => {
    const unmounted = new AbortController();
    download(url.href, unmounted.signal).then(
      (source) => {
        unmounted.signal.addEventListener("abort", () => URL.revokeObjectURL(source));
        setState({ source });
      },
      () => unmounted.signal.aborted || setState("failed"),
    );
    return () => unmounted.abort();
  }, [url.href]);

  if (typeof state === "object") return <img src={state.source} alt={alt} onError={() => setState("failed")} />;
  return (
    <a className="md-image" href={url.href} target="_blank" rel="noreferrer">
      <ImageIcon />
      {t(state === "loading" ? "markdown.imageLoading" : "markdown.imageFailed", { host: url.host })}
    </a>
  );
}

/** An address can carry what the agent has read, so nothing is asked of its server until the user clicks. */
export function Image({ source, alt }: { source: string; alt: string }) {
  const [allowed, setAllowed] = useState<string>();
  if (EMBEDDED.test(source)) return <img src={source} alt={alt} />;
  if (!/^https?:\/\//i.test(source) || !URL.canParse(source)) return <span title={source}>{alt || source}</span>;

  const url = new URL(source);
  if (allowed === source) return <Downloaded url={url} alt={alt} />;
  return (
    <button
      type="button"
      className="md-image"
      title={source}
      onClick={(event) => {
        // The image may be the label of a link.
        event.preventDefault();
        setAllowed(source);
      }}
    >
      <ImageIcon />
      <span>
        {alt && `${alt} `}
        <span className="muted">{t("markdown.imageLoad", { host: url.host })}</span>
      </span>
    </button>
  );
}
