import { expect, onTestFinished, test, vi } from "vitest";
import { Popups } from "./popups.ts";

/** Just enough of an element for pop-ups, so that the test needs no browser. */
const { element } = vi.hoisted(() => ({
  element: (tag, props = {}, ...children) => ({
    tag,
    ...props,
    children,
    append: (...more) => children.push(...more),
    replaceChildren: () => children.splice(0),
    focus() {},
  }),
}));
vi.mock("./dom.ts", () => ({ create: element }));

const find = (node, tag) => (node.tag === tag ? [node] : (node.children ?? []).flatMap((child) => find(child, tag)));

test("pop-ups show one at a time and in order: a banner leaves by itself, and a question waits for its choice", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const page = element("main");
  const shown = () => find(page, "h2").flatMap(({ children }) => children);
  const popups = new Popups(page);
  const run = vi.fn();
  popups.show({ title: "Victory" });
  popups.show({ title: "Choose an upgrade", choices: [{ label: "Attack", run }] });
  popups.show({ title: "Floor 2" });

  expect([shown(), popups.asking]).toEqual([["Victory"], false]);
  vi.runAllTimers();
  expect([shown(), popups.asking]).toEqual([["Choose an upgrade"], true]);
  find(page, "button")[0].onclick();
  expect([shown(), run.mock.calls.length]).toEqual([["Floor 2"], 1]);
  vi.runAllTimers();
  expect(shown()).toEqual([]);
});
