import { t } from "#i18n";
import { Choice } from "../ui/field.tsx";

export function Consent({ given, onChange }: { given: boolean; onChange(given: boolean): void }) {
  return (
    <div className="notice" data-tone="warning">
      <Choice
        type="checkbox"
        label={t("connections.consent")}
        hint={t("connections.consentHint")}
        checked={given}
        onChange={({ target }) => onChange(target.checked)}
      />
    </div>
  );
}
