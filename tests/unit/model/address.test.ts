import { expect, test } from "vitest";
import { originsFor, parseAddress, parseToken } from "../../../lib/model/address.ts";

test.each([
  ["localhost:8080", "http://localhost:8080"],
  ["  HTTP://LocalHost:8080/threads/  ", "http://localhost:8080/threads"],
  ["\u200b127.0.0.1：8080\u2060\n", "http://127.0.0.1:8080"],
  ["http:// localhost : 8080 /v1", "http://localhost:8080/v1"],
  ["ws://localhost:8080/threads//", "http://localhost:8080/threads"],
  ["wss://example.com/a?client=1#b", "https://example.com/a"],
  ["api.example.com/v1", "https://api.example.com/v1"],
  ["8.8.8.8:8080", "https://8.8.8.8:8080"],
  ["192.168.1.20:11434", "http://192.168.1.20:11434"],
  ["studio.local:1234", "http://studio.local:1234"],
  ["studio:443", "https://studio"],
  ["[::1]:8080", "http://[::1]:8080"],
  ["0.0.0.0:11434", "http://127.0.0.1:11434"],
  [":8080", "http://127.0.0.1:8080"],
  ['"http://localhost:8080/Team".', "http://localhost:8080/Team"],
  ["Listening on <http://localhost:8080>", "http://localhost:8080"],
])("reads %j as %s", (typed, address) => {
  expect(parseAddress("statewire", typed)).toEqual({ address });
});

test.each(["", "not an address", "ftp://example.com", "http://", "http://me:secret@example.com", "localhost:99999"])(
  "refuses %j without repeating it",
  (typed) => expect(() => parseAddress("statewire", typed)).toThrow(/^bad-address$/),
);

test.each([
  "http://127.0.0.1:9180/auth/T0k-en_",
  "[hub] auth URL (visit once per browser): http://127.0.0.1:9180/auth?token=T0k-en_",
])("takes the token out of %s", (typed) => {
  expect(parseAddress("evener", typed)).toEqual({ address: "http://127.0.0.1:9180", token: "T0k-en_" });
});

test("an empty address is the kind's usual one", () => {
  expect(parseAddress("ollama", " ").address).toBe("http://127.0.0.1:11434");
});

test.each(["abc", " abc\n", "Bearer abc", "Authorization: bearer  abc", '"abc"', "a\u200bb\r\n c"])(
  "reads the token in %j",
  (typed) => expect(parseToken(typed)).toBe("abc"),
);

test("refuses a token that no header can carry", () => {
  expect(() => parseToken("sk-••••")).toThrow("bad-token");
});

test("a hub also needs its socket's origin", () => {
  expect(originsFor("evener", "https://hub.example:9180/x")).toEqual(["https://hub.example/*", "wss://hub.example/*"]);
  expect(originsFor("openai", "http://studio:1234/v1")).toEqual(["http://studio/*"]);
});
