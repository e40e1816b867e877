import fc from "fast-check";
import { expect, test } from "vitest";
import { topicMatcher } from "../../../shared/protocol/filters.ts";
import { outcomeOf, textOf } from "../../../tests/support/damage.ts";
import { readAddresses, readFilters } from "./settings.ts";

test("an address gives back its parts, and is shown without its credentials", () => {
  const secret = fc.string({ unit: "grapheme", minLength: 1 });
  const host = fc.constantFrom("broker.example", "127.0.0.1", "::1");
  const port = fc.integer({ min: 1, max: 65_535 });
  const property = fc.property(
    fc.record({ tls: fc.boolean(), username: secret, password: secret, host, port }),
    (it) => {
      const [scheme, place] = [it.tls ? "mqtts" : "mqtt", `${it.host === "::1" ? "[::1]" : it.host}:${it.port}`];
      const url = `${scheme}://${encodeURIComponent(it.username)}:${encodeURIComponent(it.password)}@${place}`;
      expect(readAddresses({ urls: [url] })).toEqual([
        { ...it, tls: it.tls ? {} : undefined, url: `${scheme}://${place}` },
      ]);
    },
  );
  fc.assert(property);
});

test("any password in an address is read, or refused by the flag's name and not quoted", () => {
  const property = fc.property(textOf("%", "%4", "%ff", "@", "/", "#", ":", "a"), (password) => {
    const { refusal } = outcomeOf(() => readAddresses({ urls: [`mqtt://me:secret${password}@broker.example`] }));
    if (refusal) expect(refusal).toMatch(/^--upstream(?!.*secret)/);
  });
  fc.assert(property);
});

test("two filters are refused exactly if some topic matches both", () => {
  const longer = (topics) => topics.flatMap((topic) => ["a", "$s", ""].map((level) => [...topic, level]));
  const topics = [1, 2, 3, 4].flatMap((depth) => Array(depth).fill().reduce(longer, [[]])).map((t) => t.join("/"));
  const filter = fc
    .tuple(fc.array(fc.constantFrom("a", "$s", "", "+"), { maxLength: 3 }), fc.constantFrom([], ["#"]))
    .map((levels) => levels.flat().join("/"))
    .filter(Boolean);
  const property = fc.property(fc.uniqueArray(filter, { minLength: 2, maxLength: 2 }), (filters) => {
    const [one, other] = filters.map(topicMatcher);
    const { refusal = "" } = outcomeOf(() => readFilters(filters));
    expect(refusal.includes("overlap")).toBe(topics.some((topic) => one(topic) && other(topic)));
  });
  fc.assert(property, { numRuns: 400 });
});

test("a WebSocket address keeps its path and query, and is shown without the query", () => {
  expect(
    readAddresses({ urls: ["wss://me:secret@broker.example/mqtt?token=secret", "ws://[::1]:8083"] }),
  ).toMatchObject([
    { url: "wss://broker.example/mqtt", webSocketUrl: "wss://broker.example/mqtt?token=secret", port: 443, tls: {} },
    { url: "ws://[::1]:8083", webSocketUrl: "ws://[::1]:8083", tls: undefined },
  ]);
});

test.each([
  ["ws://a", { alpn: "mqtt" }, /--upstream-alpn is for an encrypted link/],
  ["mqtts://a", { cert: "c" }, /go together/],
  ["mqtts://a", { cert: "c", key: "k" }, /--upstream-cert and --upstream-key cannot be used \(.+\)/],
  ["mqtts://a", { alpn: "a".repeat(256) }, /at most 255/],
])("TLS flags that cannot work are refused by name (%#)", (url, flags, refusal) => {
  expect(() => readAddresses({ urls: [url], ...flags })).toThrow(refusal);
});
