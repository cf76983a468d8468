import type { ConnectionInput, ConnectionView } from "../../lib/model/connection.ts";
import { ConnectionForm } from "./connection-form.tsx";

export function inputOf({ id, kind, name, address, model, allowInsecure, watch }: ConnectionView): ConnectionInput {
  return { id, kind, name, address, model, allowInsecure, watch };
}

type EditConnectionProps = { connection: ConnectionView; asksToken?: boolean; onClose(): void };

export function EditConnection({ connection, asksToken, onClose }: EditConnectionProps) {
  return (
    <ConnectionForm
      initial={inputOf(connection)}
      hasToken={connection.hasToken && !asksToken}
      focus={asksToken ? "[type=password]" : undefined}
      onClose={onClose}
    />
  );
}
