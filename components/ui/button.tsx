import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  size?: "small" | "medium";
  icon?: LucideIcon;
  /** Ignores the rest of a double click, which would undo the first or hit whatever has taken its place. */
  once?: boolean;
};

export function Button(props: ButtonProps) {
  const { variant = "secondary", size, icon: Icon, once, className = "", onClick, children, ...rest } = props;
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      data-size={size}
      onClick={(event) => (once && event.detail > 1) || onClick?.(event)}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export type IconButtonProps = Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string };

/** Named by hidden text, so that a search for a field by its label never finds a button. */
export function IconButton({ label, className = "", ...rest }: IconButtonProps) {
  return (
    <Button variant="quiet" className={`icon-button ${className}`} title={label} {...rest}>
      <span className="visually-hidden">{label}</span>
    </Button>
  );
}
