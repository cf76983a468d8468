import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const ICONS = { neutral: Info, info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

export type Tone = keyof typeof ICONS;
export type NoticeProps = ComponentProps<"div"> & { tone?: Tone; actions?: ReactNode };

/** Give it `role="alert"` where it answers something that the user just did. */
export function Notice({ tone = "info", actions, className = "", children, ...rest }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${className}`} data-tone={tone} {...rest}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  );
}
