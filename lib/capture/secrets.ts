/** Fields whose values never leave a page. A password that the page has unmasked is known only by its name. */
export const SECRET_FIELDS = `input:is(${[
  "[type=password]",
  "[type=hidden]",
  "[autocomplete*=password i]",
  "[autocomplete*=one-time-code i]",
  "[name*=passw i]",
  "[id*=passw i]",
  "[aria-label*=passw i]",
  "[placeholder*=passw i]",
].join()})`;

/** Attributes that say what such a field is. Frameworks copy its value into `value`, and into others. */
const HARMLESS = new Set(["type", "name", "id", "class", "autocomplete", "placeholder", "required", "disabled"]);

/** Empties the secret fields in a copy of part of a page. */
export function removeSecrets(copy: ParentNode): void {
  for (const field of copy.querySelectorAll(SECRET_FIELDS)) {
    for (const name of field.getAttributeNames()) if (!HARMLESS.has(name)) field.removeAttribute(name);
  }
}

/** Hides credentials in the addresses within `text`. */
export function redactAddresses(text: string): string {
  return text
    .replace(/(\/\/)[^\s/@:]{1,200}:[^\s/@]{1,200}@/g, "$1")
    .replace(/([?&#][\w.-]{0,40}(?:pass|pwd|token|secret|key|sig|auth)[\w.-]{0,40}=)[^\s&#"']+/gi, "$1…");
}
