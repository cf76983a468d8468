import type { ComponentProps } from "react";

/** A form that stays on the page. React's `action` would reset its fields, also after a failure. */
export function Form({ onSubmit, className = "stack", ...rest }: ComponentProps<"form"> & { onSubmit(): unknown }) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      {...rest}
    />
  );
}
