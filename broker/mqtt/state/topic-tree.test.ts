import fc from "fast-check";
import { expect, test } from "vitest";
import { topicMatcher } from "../../../shared/protocol/filters.ts";
import { TopicTree } from "./topic-tree.ts";

const levels = (...more: string[]) =>
  fc.array(fc.constantFrom("a", "b", "", "$c", "__proto__", ...more), { maxLength: 3 });
const topic = levels().map((names) => names.join("/"));
const filter = fc.tuple(levels("+"), fc.boolean()).map(([names, rest]) => [...names, ...(rest ? ["#"] : [])].join("/"));

function treeOf(added: string[], deleted: string[]): [TopicTree<string>, string[]] {
  const tree = new TopicTree<string>();
  for (const key of added) tree.set(key, key);
  for (const key of deleted) tree.delete(key);
  return [tree, [...new Set(added)].filter((key) => !deleted.includes(key)).sort()];
}

test("a tree of filters finds exactly those that match a topic", () => {
  const property = fc.property(
    fc.array(filter, { size: "medium" }),
    fc.array(filter),
    topic,
    (added, deleted, asked) => {
      const [tree, kept] = treeOf(added, deleted);
      expect(tree.matching(asked).sort()).toEqual(kept.filter((each) => topicMatcher(each)(asked)));
    },
  );
  fc.assert(property, { numRuns: 500 });
});

test("a tree of topics finds exactly those that a filter matches", () => {
  const property = fc.property(
    fc.array(topic, { size: "medium" }),
    fc.array(topic),
    filter,
    (added, deleted, asked) => {
      const [tree, kept] = treeOf(added, deleted);
      expect(tree.matchedBy(asked).sort()).toEqual(kept.filter(topicMatcher(asked)));
    },
  );
  fc.assert(property, { numRuns: 500 });
});
