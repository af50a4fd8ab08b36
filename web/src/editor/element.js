// <pinwheel-editor>: the files of the <pinwheel-player> inside it, beside the picture.
/** @import { PinwheelPlayer } from "../player/element.js" */
/** @import { Project } from "../player/project.js" */
import { indentWithTab } from "@codemirror/commands";
import { StreamLanguage, indentUnit } from "@codemirror/language";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Transaction } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { make, styleSheet } from "../dom.js";
import css from "./editor.css";
import { LanguageClient, diagnosticsIn } from "./language.js";
import {
  MAX_LINK_LENGTH,
  Store,
  TEXT_FILE,
  downloadProject,
  editsInLink,
  isGoodName,
  linkInAddress,
  linkTo,
  textOf,
} from "./work.js";

/** A larger file is data, which is kept as it is. */
const MAX_EDITED_BYTES = 4 << 20;
const CODE_FILE = /\.(ron|rhai|wgsl)$/i;
/** RON, Rhai and WGSL all spell their words, numbers and comments much as Rust does. */
const COLOURING = StreamLanguage.define(rust);
const NOT_KEPT = "This browser cannot keep your changes. Download them before you leave.";

class Workbench {
  #player;
  #project;
  #store;
  #language;
  /** The page's own text of each file. @type {Map<string, string>} */
  #originals = new Map();
  /** What the page's link has changed. @type {Map<string, string>} */
  #shared = new Map();
  /** @type {Map<string, {state: EditorState, tab: HTMLButtonElement}>} */
  #open = new Map();
  #current = "";
  #view = new EditorView();
  #tabs = make("nav", { "aria-label": "Files" });
  #status = make("span", { role: "status" });
  #link = make("input", { readonly: "", hidden: "", "aria-label": "Link to your version" });
  #revert = this.#button("Revert file", () => this.#revertFile());
  #hasUnkeptWork = false;

  /** @param {PinwheelPlayer} player @param {Project} project @param {typeof PinwheelPlayer.engine} engine */
  constructor(player, project, engine) {
    this.#player = player;
    this.#project = project;
    this.#store = new Store(project.scene);
    this.#language = new LanguageClient(engine, project, (path, found) => this.#showProblems(path, found));
    const actions = [
      this.#button("New file", () => this.#addFile()),
      this.#revert,
      this.#button("Download", () => this.#download()),
      this.#button("Share", () => this.#share()),
    ];
    const footer = make("footer", {}, this.#status, ...actions, this.#link);
    this.element = make(
      "section",
      { class: "pinwheel-source", "aria-label": "The scene's files" },
      this.#tabs,
      this.#view.dom,
      footer,
    );
    for (const [path, bytes] of project.files) {
      const text = TEXT_FILE.test(path) && bytes.length <= MAX_EDITED_BYTES ? textOf(bytes) : null;
      if (text !== null) this.#originals.set(path, text);
    }
    const texts = new Map([...this.#originals, ...this.#earlierWork()]);
    const rank = (/** @type {string} */ path) => `${path === project.scene ? 0 : CODE_FILE.test(path) ? 1 : 2}${path}`;
    [...texts]
      .toSorted(([one], [other]) => rank(one).localeCompare(rank(other)))
      .forEach(([path, text]) => this.#add(path, text));
    this.#switchTo(project.scene);
    if (this.#edits().size) this.#play(this.#edits());
    player.ready.catch(() => {}).then(() => this.#language.start());
    addEventListener("beforeunload", (event) => this.#hasUnkeptWork && event.preventDefault());
    const link = linkInAddress();
    addEventListener("hashchange", () => linkInAddress() !== link && location.reload());
    this.#store.follow((path, text) =>
      this.#takeFromOtherTab(path, text ?? this.#shared.get(path) ?? this.#originals.get(path)),
    );
  }

  /** Or the next keystroke here would write an older text over that tab's work. @param {string} path @param {string | undefined} text */
  #takeFromOtherTab(path, text) {
    if (text === undefined) return;
    const file = this.#open.get(path);
    if (file)
      this.#update(path, {
        changes: { from: 0, to: file.state.doc.length, insert: text },
        annotations: Transaction.remote.of(true),
      });
    else this.#add(path, text);
    this.#show(path, text);
  }

  /** @param {string} path @param {import("@codemirror/state").TransactionSpec} change */
  #update(path, change) {
    const file = this.#open.get(path);
    if (path === this.#current) this.#view.dispatch(change);
    else if (file) file.state = file.state.update(change).state;
  }

  #earlierWork() {
    try {
      this.#shared = editsInLink();
    } catch {
      this.#status.textContent = "This link is cut short or damaged, so the page shows its own files.";
    }
    try {
      return [...this.#shared, ...this.#store.read()];
    } catch {
      this.#status.textContent = NOT_KEPT;
      return this.#shared;
    }
  }

  /** @param {string} label @param {() => void} action */
  #button(label, action) {
    const button = make("button", { type: "button" }, label);
    button.addEventListener("click", action);
    return button;
  }

  /** @param {string} path @param {string} text */
  #add(path, text) {
    const follow = EditorView.updateListener.of(({ state, docChanged, transactions }) => {
      const file = this.#open.get(path);
      if (file) file.state = state;
      if (docChanged && !transactions[0].annotation(Transaction.remote)) this.#change(path, state.doc.toString());
    });
    // Every keystroke is a save already, so the habit of Ctrl+S does nothing.
    const keys = keymap.of([indentWithTab, { key: "Mod-s", run: () => true }]);
    const code = CODE_FILE.test(path) ? [COLOURING, lintGutter(), this.#language.extensionsFor(path)] : [];
    const label = EditorView.contentAttributes.of({ "aria-label": `${path}. Escape and then Tab leaves it.` });
    const extensions = [basicSetup, oneDark, keys, indentUnit.of("    "), EditorView.lineWrapping, label, code, follow];
    const tab = this.#tabs.appendChild(this.#button("", () => (this.#switchTo(path), this.#view.focus())));
    tab.title = path;
    this.#open.set(path, { state: EditorState.create({ doc: text, extensions }), tab });
    this.#language.setText(path, text);
    this.#mark(path, text);
  }

  /** @param {string} path */
  #switchTo(path) {
    // A page of a model alone has no text to start with.
    const [shown, file] = [...this.#open].find(([name]) => name === path) ?? [...this.#open][0] ?? ["", undefined];
    this.#current = shown;
    this.#view.setState(file?.state ?? EditorState.create({ extensions: [oneDark, EditorView.editable.of(false)] }));
    this.#open.forEach(({ tab }, name) => (tab.ariaCurrent = String(name === shown)));
    this.#mark(shown, file?.state.doc.toString());
  }

  /** @param {string} path @param {string | undefined} text */
  #mark(path, text) {
    const isEdited = text !== this.#originals.get(path);
    this.#open.get(path)?.tab.replaceChildren(`${path.split("/").at(-1)}${isEdited ? " •" : ""}`);
    if (path === this.#current)
      Object.assign(this.#revert, {
        disabled: !isEdited,
        textContent: this.#originals.has(path) ? "Revert file" : "Delete file",
      });
  }

  /** @param {string} path @param {string | null} text */
  #show(path, text) {
    this.#play(new Map([[path, text]]));
    this.#language.setText(path, text);
    this.#language.start();
    this.#mark(path, text ?? undefined);
    [this.#link.hidden, this.#status.textContent] = [true, ""];
  }

  /** @param {string} path @param {string | null} text */
  #change(path, text) {
    this.#show(path, text);
    try {
      this.#store.write(path, text === (this.#shared.get(path) ?? this.#originals.get(path)) ? null : text);
    } catch {
      [this.#hasUnkeptWork, this.#status.textContent] = [true, NOT_KEPT];
    }
  }

  /** @param {Map<string, string | null>} texts */
  #play(texts) {
    const changes = new Map(
      [...texts].map(([path, text]) => [path, text === null ? null : new TextEncoder().encode(text)]),
    );
    // The player shows its own failure.
    this.#player.save(changes).catch(() => {});
  }

  /** @param {string} path @param {any[]} found */
  #showProblems(path, found) {
    const file = this.#open.get(path);
    if (!file) return;
    this.#update(path, setDiagnostics(file.state, diagnosticsIn(file.state.doc, found)));
    file.tab.classList.toggle(
      "has-errors",
      found.some(({ severity }) => severity === 1),
    );
  }

  #edits() {
    const texts = [...this.#open].map(([path, { state }]) => /** @type {const} */ ([path, state.doc.toString()]));
    return new Map(texts.filter(([path, text]) => text !== this.#originals.get(path)));
  }

  #addFile() {
    const name = prompt("The new file's name, as the scene would write it:", "new.rhai")?.trim();
    if (!name) return;
    const path = this.#project.pathOf(name);
    if (!isGoodName(path) || (this.#project.files.has(path) && !this.#open.has(path))) {
      this.#status.textContent =
        "Give a new name inside the project that ends in .ron, .rhai, .wgsl, .csv, .json or .svg.";
      return;
    }
    if (!this.#open.has(path)) {
      this.#add(path, "");
      this.#change(path, "");
    }
    this.#switchTo(path);
    this.#view.focus();
  }

  /** Reverting is an edit like any other, so it can be undone. */
  #revertFile() {
    const [path, original] = [this.#current, this.#originals.get(this.#current)];
    if (original !== undefined)
      return this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: original } });
    if (!confirm(`Delete ${path}?`)) return;
    this.#open.get(path)?.tab.remove();
    this.#open.delete(path);
    this.#change(path, null);
    this.#switchTo(this.#project.scene);
  }

  #download() {
    const edited = [...this.#edits()].map(
      ([path, text]) => /** @type {const} */ ([path, new TextEncoder().encode(text)]),
    );
    const name = (document.title || "scene").replace(/[^\p{L}\p{N}_-]+/gu, "-");
    downloadProject(name, new Map([...this.#project.files, ...edited]));
    this.#hasUnkeptWork = false;
  }

  async #share() {
    const link = linkTo(this.#edits());
    if (link.length > MAX_LINK_LENGTH) {
      this.#status.textContent = "Your changes are too long for a link. Download them instead.";
      return;
    }
    Object.assign(this.#link, { value: link, hidden: false }).select();
    // Browsers have no clipboard for pages that are not secure.
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    const reach = location.protocol === "file:" ? " It works only where this file is." : "";
    this.#status.textContent = `${isCopied ? "The link is copied." : "Copy this link."}${reach}`;
  }
}

class PinwheelEditor extends HTMLElement {
  #hasBegun = false;

  async connectedCallback() {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    const { engine } = /** @type {typeof PinwheelPlayer} */ (await customElements.whenDefined("pinwheel-player"));
    const player = /** @type {PinwheelPlayer | null} */ (this.querySelector("pinwheel-player"));
    // The player says why, if its files do not come.
    const project = await player?.project.then(async (it) => (await it.downloaded, it)).catch(() => null);
    if (player && project) this.append(new Workbench(player, project, engine).element);
  }
}

document.adoptedStyleSheets = [...document.adoptedStyleSheets, styleSheet(css)];
customElements.define("pinwheel-editor", PinwheelEditor);
