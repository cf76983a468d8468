import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Tone } from "../ui/notice.tsx";

type FoldProps = {
  icon: LucideIcon;
  label: ReactNode;
  aside?: ReactNode;
  tone?: Tone;
  /** It opens by itself, until the user closes it. */
  urgent?: boolean;
  children: ReactNode;
};

/** One line that opens. Its content costs nothing until then. */
export function Fold({ icon: Icon, label, aside, tone = "neutral", urgent, children }: FoldProps) {
  const [open, setOpen] = useState(false);
  return (
    <details className="fold" open={urgent} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary data-tone={tone}>
        <Icon />
        <span className="truncate" dir="auto">
          {label}
        </span>
        <ChevronRight className="fold-arrow" />
        {aside && <span className="fold-aside">{aside}</span>}
      </summary>
      {open && <div className="fold-body">{children}</div>}
    </details>
  );
}
