import { t } from "#i18n";
import { DEFAULT_ADDRESS } from "../../lib/model/address.ts";
import { CONNECTION_KINDS, type ConnectionInput, type ConnectionKind } from "../../lib/model/connection.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Choice, Select, TextField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { needsConsent, readAddress, urlOf } from "./access.ts";
import { Consent } from "./consent.tsx";
import { ModelField } from "./model-field.tsx";
import { takesModel, useConnectionForm } from "./use-connection-form.ts";
import "./connections.css";

const EXAMPLE_ADDRESS = { statewire: "127.0.0.1:8787", openai: "https://api.openai.com/v1", ...DEFAULT_ADDRESS };

type TokenFieldProps = { input: ConnectionInput; stored: boolean; onChange(token: string | undefined): void };

function TokenField({ input, stored, onChange }: TokenFieldProps) {
  const kept = stored && input.token === undefined;
  const hint = kept ? (
    <>
      {t("connections.tokenKept")}{" "}
      <button type="button" className="link-button" onClick={() => onChange("")}>
        {t("connections.tokenForget")}
      </button>
    </>
  ) : (
    t(readAddress(input)?.token ? "connections.tokenInAddress" : "connections.tokenHint")
  );
  return (
    <TextField
      type="password"
      label={t("connections.token")}
      hint={hint}
      placeholder={kept ? "••••••••••••" : undefined}
      value={input.token ?? ""}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}

type ConnectionFormProps = { initial: ConnectionInput; hasToken?: boolean; focus?: string; onClose(): void };

export function ConnectionForm({ initial, hasToken = false, focus, onClose }: ConnectionFormProps) {
  const form = useConnectionForm(initial, onClose);
  const { input, change, problem } = form;
  const sameOrigin = urlOf(input)?.origin === urlOf(initial)?.origin;
  const whatOfUnsent = (
    <>
      <Button size="small" onClick={() => form.save("hold")}>
        {t("connections.holdUnsent")}
      </Button>
      <Button size="small" onClick={() => form.save("send")}>
        {t("connections.sendUnsent")}
      </Button>
    </>
  );

  return (
    <Dialog title={t(initial.id ? "connections.editTitle" : "connections.newTitle")} focus={focus} onClose={onClose}>
      <Form onSubmit={() => form.busy || form.save()}>
        <Select
          label={t("connections.kind")}
          value={input.kind}
          disabled={initial.id !== undefined}
          onChange={({ target }) => change({ kind: target.value as ConnectionKind })}
        >
          {CONNECTION_KINDS.map((kind) => (
            <option key={kind} value={kind}>
              {t(`connections.kinds.${kind}`)}
            </option>
          ))}
        </Select>
        <TextField
          label={t("connections.name")}
          placeholder={urlOf(input)?.host}
          dir="auto"
          maxLength={80}
          value={input.name}
          onChange={({ target }) => change({ name: target.value })}
        />
        <TextField
          label={t("connections.address")}
          hint={t(`connections.addressHints.${input.kind}`)}
          placeholder={EXAMPLE_ADDRESS[input.kind]}
          dir="ltr"
          inputMode="url"
          value={input.address}
          onChange={({ target }) => change({ address: target.value })}
        />
        <TokenField input={input} stored={hasToken && sameOrigin} onChange={(token) => change({ token })} />
        {takesModel(input) && (
          <ModelField
            value={input.model ?? ""}
            offered={form.offered}
            onChange={(model) => change({ model })}
            onFocus={form.listModels}
          />
        )}
        {input.kind === "evener" && (
          <Choice
            type="checkbox"
            label={t("connections.watch")}
            hint={t("connections.watchHint")}
            checked={input.watch ?? true}
            onChange={({ target }) => change({ watch: target.checked })}
          />
        )}
        {needsConsent(input) && (
          <Consent given={input.allowInsecure ?? false} onChange={(allowInsecure) => change({ allowInsecure })} />
        )}
        <div className="form-footer stack">
          {problem?.code === "unsent-messages" ? (
            <Notice tone="warning" role="alert" actions={whatOfUnsent}>
              {t("connections.unsentOnChange")}
            </Notice>
          ) : (
            problem && <ProblemNotice role="alert" problem={problem} />
          )}
          <div className="actions">
            <span className="form-status" role="status" data-passed={form.passed || undefined}>
              {form.busy ? t("connections.testing") : form.passed && t("connections.passed")}
            </span>
            <Button aria-disabled={form.busy} onClick={() => form.busy || form.test()}>
              {t("connections.test")}
            </Button>
            <Button variant="primary" type="submit" aria-disabled={form.busy}>
              {t("ui.save")}
            </Button>
          </div>
        </div>
      </Form>
    </Dialog>
  );
}
