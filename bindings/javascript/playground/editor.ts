// The two editors, and their colours.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as Mark, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Diagnostic } from "sprig";

// One table serves sprig's text, Khronos assembly and a diff of it.
const tokens: [RegExp, string | null][] = [
  [/^(\/\/|;).*/, "comment"],
  [/^"(\\.|[^"\\])*"?/, "string"],
  [/^%[\w.$-]+/, "variableName"],
  [/^[@^][\w.$-]+/, "labelName"],
  [/^([!#][\w.$-]+|vector\b|([su]?i|b?f)\d+\b)/, "typeName"],
  [/^(Op[A-Z]|spi?r?v\.)[\w.]+/, "keyword"],
  [/^(\w+|.)/, null],
];
const diffLines: Record<string, string> = { "+": "inserted", "-": "deleted" };

const language = StreamLanguage.define({
  token(stream) {
    const whole = stream.sol() && (stream.match("@@") ? "comment" : diffLines[stream.peek() ?? ""]);
    if (whole) stream.skipToEnd();
    return whole || (tokens.find(([pattern]) => stream.match(pattern))?.[1] ?? null);
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)" },
  { tag: [tags.string, tags.inserted], color: "var(--accent)" },
  { tag: tags.deleted, color: "var(--bad)" },
  { tag: tags.variableName, color: "var(--value)" },
  { tag: tags.labelName, color: "var(--symbol)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: tags.keyword, fontWeight: "600" },
]);

/** With no `onChange`, the editor is read-only. */
export function createEditor(
  parent: HTMLElement,
  label: string,
  onChange?: () => void,
): EditorView {
  const editing: Extension = onChange
    ? [
        lineNumbers(),
        lintGutter(),
        history(),
        EditorView.updateListener.of((update) => update.docChanged && onChange()),
      ]
    : EditorState.readOnly.of(true);
  return new EditorView({
    parent,
    extensions: [
      editing,
      language,
      syntaxHighlighting(colours),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ],
  });
}

export function setText(editor: EditorView, text: string): void {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
}

/** Underlines the word at each diagnostic's place. */
export function markErrors(editor: EditorView, diagnostics: readonly Diagnostic[]): void {
  const marks = diagnostics
    .filter(({ line }) => line > 0 && line <= editor.state.doc.lines)
    .map(({ line, column, severity, message }): Mark => {
      const { from, text } = editor.state.doc.line(line);
      const before = new TextDecoder().decode(
        new TextEncoder().encode(text).subarray(0, column - 1),
      );
      const word = /^\S*/.exec(text.slice(before.length))?.[0] ?? "";
      const start = from + Math.min(before.length, text.length);
      return {
        from: start,
        to: start + word.length,
        message,
        severity: severity === "note" ? "info" : "error",
      };
    });
  editor.dispatch(setDiagnostics(editor.state, marks));
}
