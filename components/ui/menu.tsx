import type { LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { IconButton, type IconButtonProps } from "./button.tsx";

const GAP_PX = 4;

const itemsOf = (menu: HTMLElement) => [...menu.querySelectorAll<HTMLElement>(".menu-item:enabled")];

/** Opens toward the middle of the window. CSS anchors are newer than the oldest browser that we run in. */
function place(menu: HTMLElement, { top, bottom, left, right }: DOMRect): void {
  const below = innerHeight - bottom >= top;
  const x = left < innerWidth - right ? left : right - menu.offsetWidth;
  const fitted = Math.max(GAP_PX, Math.min(x, innerWidth - menu.offsetWidth - GAP_PX));
  menu.style.inset = below
    ? `${bottom + GAP_PX}px auto auto ${fitted}px`
    : `auto auto ${innerHeight - top + GAP_PX}px ${fitted}px`;
  menu.style.maxHeight = `${(below ? innerHeight - bottom : top) - 2 * GAP_PX}px`;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.key === "Tab") event.currentTarget.hidePopover();
  const items = itemsOf(event.currentTarget);
  const at = items.indexOf(event.target as HTMLElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
}

/** An icon button that opens `MenuItem`s and `<hr>`s. They are mounted only while it is open. */
export function Menu({ children, ...button }: IconButtonProps & { children: ReactNode }) {
  const id = useId();
  const trigger = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !menu.current || !trigger.current) return;
    place(menu.current, trigger.current.getBoundingClientRect());
    itemsOf(menu.current)[0]?.focus();
  }, [open]);

  return (
    <>
      <IconButton ref={trigger} id={`${id}-button`} popoverTarget={id} aria-haspopup="menu" {...button} />
      <div
        ref={menu}
        id={id}
        className="menu"
        role="menu"
        popover="auto"
        aria-labelledby={open ? `${id}-button` : undefined}
        style={{ opacity: open ? 1 : 0 }}
        onToggle={({ newState }) => setOpen(newState === "open")}
        onKeyDown={moveFocus}
        onClickCapture={({ currentTarget }) => currentTarget.hidePopover()}
      >
        {open && children}
      </div>
    </>
  );
}

type MenuItemProps = ComponentProps<"button"> & { icon?: LucideIcon; danger?: boolean };

export function MenuItem({ icon: Icon, danger, children, ...rest }: MenuItemProps) {
  return (
    <button
      type="button"
      className="menu-item"
      role="menuitem"
      tabIndex={-1}
      data-danger={danger || undefined}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}
