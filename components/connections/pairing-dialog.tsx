import { useState } from "react";
import { t } from "#i18n";
import { app } from "../../lib/react/worker/app.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { askForAccess, needsConsent } from "./access.ts";
import { Consent } from "./consent.tsx";

type Claim = { readonly comparison: string; readonly address: string };

function Invitation({ onClaim }: { onClaim(claim: Claim): void }) {
  const [invitation, setInvitation] = useState("");
  const task = useTask();
  return (
    <Form onSubmit={() => task.run(async () => onClaim(await app.call("pairing/start", { invitation })))}>
      <TextArea
        label={t("pairing.invitation")}
        hint={t("pairing.invitationHint")}
        placeholder="EVENER-INVITE1:…"
        required
        spellCheck={false}
        value={invitation}
        onChange={({ target }) => setInvitation(target.value)}
      />
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      <div className="actions">
        <Button variant="primary" type="submit">
          {t("pairing.next")}
        </Button>
      </div>
    </Form>
  );
}

/** A step of its own, since the hub's address is known only now and its permission needs a click. */
function Comparison({ claim: { comparison, address }, onPaired }: { claim: Claim; onPaired(): void }) {
  const [allowInsecure, setAllowInsecure] = useState(false);
  const task = useTask();
  const hub = { kind: "evener", address } as const;
  const { host } = new URL(address);

  const pair = () =>
    task.run(async () => {
      await askForAccess(hub);
      await app.call("pairing/finish", { name: host, allowInsecure });
      onPaired();
    });

  return (
    <Form onSubmit={() => task.busy || pair()}>
      <p>{t("pairing.compare", { host })}</p>
      <p className="comparison" dir="ltr">
        {comparison}
      </p>
      {needsConsent(hub) && <Consent given={allowInsecure} onChange={setAllowInsecure} />}
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      <div className="actions">
        <span className="form-status" role="status">
          {task.busy && t("pairing.waiting")}
        </span>
        <Button variant="primary" type="submit" autoFocus aria-disabled={task.busy}>
          {t("pairing.ask")}
        </Button>
      </div>
    </Form>
  );
}

export function PairingDialog({ onClose }: { onClose(): void }) {
  const [claim, setClaim] = useState<Claim>();
  const cancel = () => {
    // A worker that cannot be reached has stopped waiting already.
    app.call("pairing/cancel", {}).catch(() => {});
    onClose();
  };
  return (
    <Dialog title={t("pairing.title")} onClose={cancel}>
      {claim ? <Comparison claim={claim} onPaired={onClose} /> : <Invitation onClaim={setClaim} />}
    </Dialog>
  );
}
