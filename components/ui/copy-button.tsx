import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "#i18n";
import { Button } from "./button.tsx";

const CONFIRM_MS = 1500;

/** It has no hidden text, which would become part of the message around it. */
export function CopyButton({ text }: { text(): string }) {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  const label = t(copied ? "ui.copied" : "ui.copy");
  return (
    <Button
      className="icon-button"
      variant="quiet"
      size="small"
      icon={copied ? Check : Copy}
      title={label}
      aria-label={label}
      onClick={() => navigator.clipboard.writeText(text()).then(() => setCopied(true))}
    />
  );
}
