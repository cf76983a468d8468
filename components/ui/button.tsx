import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  size?: "small" | "medium";
  icon?: LucideIcon;
};

export function Button({ variant = "secondary", size, icon: Icon, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${className}`} data-variant={variant} data-size={size} {...rest}>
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
