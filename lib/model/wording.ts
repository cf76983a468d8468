/** A problem in the user's language. It needs the extension's locales, so the library does not import it. */
import { t } from "#i18n";
import type { Problem, ProblemCode } from "./problem.ts";

/** A message's key cannot hold a hyphen. */
export const causeText = (code: ProblemCode): string =>
  t(`problem.${code.replaceAll("-", "_")}` as "problem.unexpected");

/** The cause and its detail on one line. */
export function problemText({ code, detail }: Problem): string {
  return detail ? `${causeText(code)} (${detail})` : causeText(code);
}
