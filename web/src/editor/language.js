// CodeMirror's completion, hover and diagnostics, from the language server in a worker of its own.
/** @import { Text } from "@codemirror/state" */
/** @import { Files, Report } from "../protocol" */
/** @import { PinwheelPlayer } from "../player/element.js" */
import { autocompletion, snippet } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";
import { make } from "../dom.js";

/** @typedef {{line: number, character: number}} Position */

const CLIENT = {
  rootUri: "file:///",
  capabilities: { textDocument: { completion: { completionItem: { snippetSupport: true } } } },
};
const TRIGGERS = /["(/.:\p{L}\p{N}_]/u;
const SNIPPET_FORMAT = 2;
/** CodeMirror's icons for the protocol's kinds of completion. @type {Record<number, string>} */
const ICONS = {
  2: "method",
  3: "function",
  4: "class",
  5: "property",
  6: "variable",
  10: "property",
  14: "keyword",
  20: "enum",
  21: "constant",
};

const uriOf = (/** @type {string} */ path) => `file:///${path.split("/").map(encodeURIComponent).join("/")}`;

/** @param {Text} text @param {Position} position */
function offsetOf(text, { line, character }) {
  if (line >= text.lines) return text.length;
  return Math.min(text.line(line + 1).from + character, text.line(line + 1).to);
}

/** @param {Text} text @param {{range: {start: Position, end: Position}, severity: number, message: string}[]} found */
export const diagnosticsIn = (text, found) =>
  found.map(({ range, severity, message }) => ({
    from: offsetOf(text, range.start),
    to: offsetOf(text, range.end),
    severity: /** @type {"error" | "warning"} */ (severity === 1 ? "error" : "warning"),
    message,
  }));

/** The server's Markdown has only code in it. It may quote the scene, so it is never taken for HTML. @param {string} markdown */
function described(markdown) {
  const inline = (/** @type {string} */ text) =>
    text
      .trim()
      .split("`")
      .map((it, index) => (index % 2 ? make("code", {}, it) : it));
  const blocks = markdown
    .split(/^```\w*$/m)
    .map((it, index) => (index % 2 ? make("pre", {}, it.trim()) : make("p", {}, ...inline(it))));
  return make("div", { class: "pinwheel-description" }, ...blocks.filter((block) => block.textContent));
}

export class LanguageClient {
  #engine;
  #files;
  #parts;
  #onProblems;
  /** @type {Promise<Worker> | undefined} */
  #worker;
  /** @type {Map<string, {text: string, version: number}>} */
  #documents = new Map();
  /** @type {Map<number, (result: any) => void>} */
  #answers = new Map();
  #count = 0;

  /**
   * @param {typeof PinwheelPlayer.engine} engine @param {{files: Files, parts: string[]}} project
   * @param {(path: string, found: any[]) => void} onProblems
   */
  constructor(engine, { files, parts }, onProblems) {
    this.#engine = engine;
    this.#files = files;
    this.#parts = ["editor", ...parts];
    this.#onProblems = onProblems;
  }

  /** @param {string} path @param {string | null} text */
  setText(path, text) {
    const version = ++this.#count;
    if (text === null) this.#documents.delete(path);
    else this.#documents.set(path, { text, version });
    if (this.#worker) this.#tell(path);
  }

  /** Starts the server, unless it is running. One that has crashed is started again by the next request or edit. */
  start() {
    if (this.#worker) return;
    const started = this.#engine.compile(this.#parts).then((module) => {
      const worker = this.#engine.startWorker();
      worker.addEventListener("message", ({ data }) => this.#worker === started && this.#hear(data));
      worker.postMessage({ kind: "serve-language", module, files: this.#files, folder: null, client: CLIENT });
      return worker;
    });
    this.#worker = started;
    started.catch(() => this.stop());
    this.#documents.forEach((_, path) => this.#tell(path));
  }

  stop() {
    this.#worker?.then(
      (worker) => worker.terminate(),
      () => {},
    );
    this.#worker = undefined;
    this.#answers.forEach((answer) => answer(null));
    this.#answers.clear();
  }

  /** @param {object} message */
  #send(message) {
    this.#worker?.then(
      (worker) => worker.postMessage({ kind: "language", message }),
      () => {},
    );
  }

  /** Opening a file again replaces its text. @param {string} path */
  #tell(path) {
    const document = this.#documents.get(path);
    const textDocument = { uri: uriOf(path), languageId: "", ...document };
    this.#send({ method: document ? "textDocument/didOpen" : "textDocument/didClose", params: { textDocument } });
  }

  /** @param {Report} report */
  #hear(report) {
    if (report.kind === "crash") {
      this.stop();
      const lacking = report.part && this.#engine.partNumbered(report.part);
      if (lacking && !this.#parts.includes(lacking)) {
        this.#parts.push(lacking);
        this.start();
      }
    } else if (report.kind === "language" && report.message.id) {
      this.#answers.get(report.message.id)?.(report.message.result);
      this.#answers.delete(report.message.id);
    } else if (report.kind === "language") {
      const { uri, version, diagnostics } = report.message.params;
      const path = decodeURIComponent(uri.slice("file:///".length));
      if (this.#documents.get(path)?.version === version) this.#onProblems(path, diagnostics);
    }
  }

  /** @param {string} method @param {string} path @param {Text} text @param {number} offset @returns {Promise<any>} */
  #ask(method, path, text, offset) {
    this.start();
    const [id, line] = [++this.#count, text.lineAt(offset)];
    const position = { line: line.number - 1, character: offset - line.from };
    this.#send({ id, method: `textDocument/${method}`, params: { textDocument: { uri: uriOf(path) }, position } });
    return new Promise((resolve) => this.#answers.set(id, resolve));
  }

  /** What a file's editor gets. @param {string} path */
  extensionsFor(path) {
    const hover = hoverTooltip(async ({ state }, pos) => {
      const found = await this.#ask("hover", path, state.doc, pos);
      return found && { pos, above: true, create: () => ({ dom: described(found.contents.value) }) };
    });
    return [hover, autocompletion({ override: [(context) => this.#complete(path, context)] })];
  }

  /** @param {string} path @param {import("@codemirror/autocomplete").CompletionContext} context */
  async #complete(path, context) {
    const { state, pos, explicit } = context;
    if (!explicit && !TRIGGERS.test(state.sliceDoc(pos - 1, pos))) return null;
    /** @type {any[]} */
    const items = (await this.#ask("completion", path, state.doc, pos)) ?? [];
    const range = items[0]?.textEdit?.range;
    const from = range ? offsetOf(state.doc, range.start) : (context.matchBefore(/[\p{L}\p{N}_]*/u)?.from ?? pos);
    const after = range ? Math.max(offsetOf(state.doc, range.end) - pos, 0) : 0;
    const options = items.map((item) => {
      const text = item.textEdit?.newText ?? item.insertText ?? item.label;
      const documentation = item.documentation?.value ?? item.documentation;
      /** @type {import("@codemirror/autocomplete").Completion["apply"]} */
      const apply = (view, completion, start, end) => {
        if (item.insertTextFormat === SNIPPET_FORMAT)
          snippet(text.replace(/\$(\d+)/g, "${$1}"))(view, completion, start, end + after);
        else
          view.dispatch({
            changes: { from: start, to: end + after, insert: text },
            selection: { anchor: start + text.length },
          });
      };
      const info = documentation ? () => described(documentation) : undefined;
      return {
        label: item.filterText ?? item.label,
        displayLabel: item.label,
        detail: item.detail,
        sortText: item.sortText,
        type: ICONS[item.kind],
        info,
        apply,
      };
    });
    return { from, options };
  }
}
