import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  moveCompletionSelection,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { complete, dialect, type Vocabulary } from "./completion.ts";
import classes from "./sql.module.css";

const highlights = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.null, tags.bool], color: "var(--pt-accent)" },
  { tag: tags.string, color: "var(--pt-good)" },
  { tag: tags.number, color: "var(--pt-warn)" },
  { tag: tags.comment, color: "var(--pt-dimmed)", fontStyle: "italic" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.5" },
  ".cm-content": { caretColor: "var(--pt-text)", padding: "8px 0" },
  ".cm-gutters": { color: "var(--pt-dimmed)", background: "var(--pt-surface)", border: "none", paddingLeft: "8px" },
  ".cm-tooltip": { color: "var(--pt-text)", background: "var(--pt-raised)", border: "1px solid var(--pt-grid)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { color: "var(--pt-surface)", background: "var(--pt-accent)" },
});

const takeCompletion = (view: EditorView): boolean =>
  acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));

export interface EditorHandle {
  insert(text: string): void;
}

export interface EditorProps {
  ref?: Ref<EditorHandle>;
  /** The editor's first text. Passing a new object replaces the text. */
  given: { text: string };
  vocabulary: Vocabulary;
  onChange(text: string): void;
  onBlur(text: string): void;
  onRun(text: string): void;
}

export function Editor({ ref, ...props }: EditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => props);

  useEffect(() => {
    function run({ state }: EditorView): boolean {
      latest().onRun(state.doc.toString());
      return true;
    }
    const created = new EditorView({
      doc: latest().given.text,
      parent: parent.current ?? undefined,
      extensions: [
        // Tab accepts a completion but never indents, so that the keyboard can leave the editor.
        keymap.of([
          { key: "Mod-Enter", run },
          { key: "Tab", run: takeCompletion },
        ]),
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        [dialect.language, syntaxHighlighting(highlights), theme, lineNumbers(), EditorView.lineWrapping],
        [history(), bracketMatching(), closeBrackets(), tooltips({ position: "fixed" })],
        // Nothing is selected at first, so that Enter ends a line and does not take a longer word.
        autocompletion({
          icons: false,
          selectOnOpen: false,
          override: [(context) => complete(context, latest().vocabulary)],
        }),
        EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && latest().onChange(state.doc.toString())),
        EditorView.domEventObservers({ blur: (_, { state }) => latest().onBlur(state.doc.toString()) }),
      ],
    });
    view.current = created;
    return () => created.destroy();
  }, []);

  // A new text is applied as an edit, so that undo brings back what was there.
  useEffect(() => {
    const doc = view.current?.state.doc;
    const insert = props.given.text;
    if (doc && doc.toString() !== insert) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert } });
  }, [props.given]);

  useImperativeHandle(ref, () => ({
    insert(text) {
      view.current?.dispatch(view.current.state.replaceSelection(text));
      view.current?.focus();
    },
  }));
  return <div ref={parent} className={classes.editor} />;
}
