import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "#i18n";
import { IconButton } from "./button.tsx";

const CONFIRM_MS = 1500;

export function CopyButton({ text, label = t("ui.copy") }: { text(): string; label?: string }) {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  return (
    <IconButton
      size="small"
      icon={copied ? Check : Copy}
      label={copied ? t("ui.copied") : label}
      onClick={() => navigator.clipboard.writeText(text()).then(() => setCopied(true))}
    />
  );
}
