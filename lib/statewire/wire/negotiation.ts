import {
  type BareItem,
  type Item,
  parseItem,
  parseList,
  serializeItem,
  serializeList,
  Token,
} from "structured-headers";
import { isString } from "./json.ts";
import { DEFAULT_PROTOCOL, PROTOCOL_HEADER, VERSION_HEADER } from "./names.ts";
import type { Fin, Hello } from "./packet.ts";
import { check } from "./protocol-error.ts";

/** Dates, both included. Without `minVersion` it is the one date. */
export type VersionRange = { readonly version: string; readonly minVersion?: string };
export type ProtocolRange = VersionRange & { readonly name: string };
export type Offer = ProtocolRange & { readonly optional?: boolean };

/** What an attach speaks: the wire's version, and each protocol that it and the host share. */
export type Selection = {
  readonly version: string;
  readonly protocols: readonly { readonly name: string; readonly version: string }[];
};

export const WIRE_VERSIONS = { version: "2026-09-30", minVersion: "2026-09-13" } as const;
export const DEFAULT_OFFER = { name: DEFAULT_PROTOCOL, ...WIRE_VERSIONS } as const;

/** Whether frames may carry `ctx`. */
export const carriesContext = (wireVersion: string): boolean => wireVersion >= "2026-09-30";

const oldest = (range: VersionRange) => range.minVersion ?? range.version;
const covers = (range: VersionRange, version: string) => oldest(range) <= version && version <= range.version;

function newestCommon(a: VersionRange, b: VersionRange): string | undefined {
  const newest = covers(b, a.version) ? a.version : b.version;
  return covers(a, newest) && covers(b, newest) ? newest : undefined;
}

/** The two headers of an attach. */
export function offerHeaders(offers: readonly Offer[], wire: VersionRange = WIRE_VERSIONS): Record<string, string> {
  const floor = ({ minVersion }: VersionRange): [string, BareItem][] =>
    minVersion ? [["min-version", minVersion]] : [];
  const items = offers.map((offer): Item => {
    const parameters = new Map([["version", offer.version], ...floor(offer)]);
    if (offer.optional) parameters.set("optional", true);
    return [new Token(offer.name), parameters];
  });
  return {
    [VERSION_HEADER]: serializeItem(wire.version, new Map(floor(wire))),
    [PROTOCOL_HEADER]: serializeList(items),
  };
}

/** Throws a `ProtocolError` unless the hello is an answer to these offers. */
export function checkHello(hello: Hello, offers: readonly Offer[], wire: VersionRange = WIRE_VERSIONS): void {
  check(covers(wire, hello.version), `the host chose wire version ${hello.version}, which was not offered`);
  const names = new Set(hello.protocols.map(({ name }) => name));
  check(names.size === hello.protocols.length, "the hello names a protocol twice");
  for (const { name, version } of hello.protocols) {
    const offer =
      offers.find((offer) => offer.name === name) ??
      offers.find((parent) => names.has(parent.name) && name.startsWith(`${parent.name}/`));
    check(offer && covers(offer, version), `the host chose ${name} ${version}, which was not offered`);
  }
  for (const { name, optional } of offers) check(optional || names.has(name), `the host does not speak ${name}`);
}

function readRange(version: unknown, minVersion: unknown = version): VersionRange {
  const isDate = (value: unknown): value is string => isString(value) && /^\d{4}-\d\d-\d\d$/.test(value);
  check(isDate(version) && isDate(minVersion) && minVersion <= version, "a version range must be two dates in order");
  return { version, minVersion };
}

function readOffers(header: string, hosted: readonly ProtocolRange[]): readonly Offer[] {
  if (header.trim() === "*") return hosted;
  const offers = parseList(header).map(([name, parameters]) => {
    check(name instanceof Token, "a protocol's name must be a token");
    const range = readRange(parameters.get("version"), parameters.get("min-version"));
    return { name: name.toString(), ...range, optional: parameters.get("optional") === true };
  });
  check(offers.length > 0, "no protocol is offered");
  check(new Set(offers.map(({ name }) => name)).size === offers.length, "a protocol is offered twice");
  return offers;
}

/** The host's side. `headers` has lower-case names. */
export function negotiate(
  headers: Readonly<Record<string, string>>,
  hosted: readonly ProtocolRange[],
): { selection: Selection } | { fin: Fin } {
  let wire: VersionRange;
  let offers: readonly Offer[];
  try {
    const [version, parameters] = parseItem(headers[VERSION_HEADER.toLowerCase()] ?? "");
    wire = readRange(version, parameters.get("min-version"));
    offers = readOffers(headers[PROTOCOL_HEADER.toLowerCase()] ?? "", hosted);
  } catch (error) {
    const message = `invalid ${VERSION_HEADER} or ${PROTOCOL_HEADER}: ${(error as Error).message}`;
    return { fin: { reason: "protocol-error", code: "invalid-negotiation", status: 400, message } };
  }

  const unsupported = (code: string, message: string) => {
    const protocols = hosted.map((range) => ({ name: range.name, version: range.version, minVersion: oldest(range) }));
    return { fin: { reason: "protocol-error", code, status: 406, message, payload: { ...WIRE_VERSIONS, protocols } } };
  };
  const version = newestCommon(wire, WIRE_VERSIONS);
  if (!version) return unsupported("unsupported-version", "no wire version in common");
  const protocols: Selection["protocols"][number][] = [];
  for (const offer of offers) {
    const range = hosted.find(({ name }) => name === offer.name);
    const common = range && newestCommon(offer, range);
    if (common) protocols.push({ name: offer.name, version: common });
    else if (!offer.optional) return unsupported("unsupported-protocol", `no version of ${offer.name} in common`);
  }
  if (protocols.length === 0) return unsupported("unsupported-protocol", "no protocol in common");
  return { selection: { version, protocols } };
}
