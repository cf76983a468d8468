import { type ComponentProps, type ReactNode, useId } from "react";

type Labelled = { label: string; hint?: ReactNode };
type ControlProps = { id: string; className: string; "aria-describedby"?: string };

function Field({ label, hint, children }: Labelled & { children(control: ControlProps): ReactNode }) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: "input", "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input autoComplete="off" spellCheck={false} {...control} {...rest} />}
    </Field>
  );
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <textarea rows={3} dir="auto" {...control} {...rest} />}
    </Field>
  );
}

export function Select({ label, hint, ...rest }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <select {...control} {...rest} />}
    </Field>
  );
}

type ChoiceProps = ComponentProps<"input"> & { type: "checkbox" | "radio"; label: ReactNode; hint?: ReactNode };

/** A checkbox or a radio. The hint describes it and is no part of its name. */
export function Choice({ label, hint, ...rest }: ChoiceProps) {
  const id = useId();
  return (
    <div className="choice">
      <input id={id} aria-describedby={hint ? `${id}-hint` : undefined} {...rest} />
      <span dir="auto">
        <label htmlFor={id}>{label}</label>
        {hint && (
          <span id={`${id}-hint`} className="hint">
            {hint}
          </span>
        )}
      </span>
    </div>
  );
}
