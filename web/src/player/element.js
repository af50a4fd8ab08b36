// <pinwheel-player>. `docs/web.md` describes its attributes and methods.
/** @import { Changes, Facts, ParamValue } from "../protocol" */
import { make, styleSheet } from "../dom.js";
import { Controls } from "./controls.js";
import { addressOf } from "./download.js";
import { Gestures } from "./gestures.js";
import { compile, downloadedShare, downloads, partNumbered, piece, startWorker } from "./module.js";
import css from "./player.css";
import { Project } from "./project.js";
import { NO_FACTS, Session } from "./session.js";
import { Sound } from "./sound.js";

const STYLE = styleSheet(css);
/** As on the command line. */
const [MAX_SECONDS, MAX_PASSES] = [1e6, 1024];
/** Once it has started, the controls fade this long after they were last wanted, since they cover any subtitles. */
const IDLE_MS = 2500;
const KEYS_HELP = "Space plays and pauses. The arrow keys turn the view, plus and minus zoom, and 0 resets it.";

/** As `--set` writes it. @param {ParamValue} value */
const written = (value) => (Array.isArray(value) ? value.join() : String(value));

export class PinwheelPlayer extends HTMLElement {
  static observedAttributes = ["src", "poster", "controls", "loop", "muted", "aria-label"];
  /** For the editor, which runs the same module. */
  static engine = { compile, partNumbered, startWorker };

  #picture = make("div", { part: "picture", tabindex: 0, role: "application", "aria-description": KEYS_HELP });
  #poster = make("img", { part: "poster", alt: "", hidden: "", loading: "lazy" });
  #progress = make("progress", { part: "progress", "aria-label": "Loading", hidden: "" });
  #message = make("p", { part: "message", role: "alert", hidden: "" });
  #errors = make("pre", { part: "errors", role: "status", tabindex: 0, hidden: "" });
  #controls = new Controls({
    togglePlay: () => this.#togglePlay(),
    seek: (time) => this.seek(time),
    setScrubbing: (isScrubbing) => this.#setSurroundings({ isScrubbing }),
    setParam: (name, value) => this.setParam(name, value),
    toggleSound: () => this.toggleAttribute("muted", !this.#wasSilent),
    resetView: () => this.#run?.session.send("reset_view"),
    toggleFullscreen: () => void (this.matches(":fullscreen") ? document.exitFullscreen() : this.requestFullscreen()),
  });
  #frame = make(
    "div",
    { class: "frame" },
    this.#picture,
    this.#poster,
    this.#progress,
    this.#errors,
    this.#message,
    this.#controls.element,
  );
  #sight = new IntersectionObserver((entries) =>
    this.#setSurroundings({ isOnScreen: Boolean(entries.at(-1)?.isIntersecting) }),
  );
  #surroundings = { isOnScreen: false, isDragged: false, isScrubbing: false };
  /**
   * The scene that is playing or loading.
   * @type {{session: Session, project: Promise<Project>, ready: Promise<void>, ended: AbortController, gestures: Gestures, sound?: Sound} | undefined}
   */
  #run;
  /** Whether the sound was off when the present click began, which may itself have let it start. */
  #wasSilent = true;
  #hasShownPicture = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #idleTimer;
  #onVisibility = () => this.#setSurroundings();

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [STYLE];
    shadow.append(this.#frame);
    this.#picture.ariaLabel = "3D scene";
    new ResizeObserver(() => this.#resize()).observe(this.#picture);
    ["pointermove", "pointerdown", "keydown"].forEach((type) =>
      this.addEventListener(type, () => this.#wakeControls()),
    );
    ["pointerdown", "keydown"].forEach((type) =>
      this.addEventListener(type, () => (this.#wasSilent = this.#isSilent), true),
    );
    ["click", "keyup"].forEach((type) => this.addEventListener(type, () => this.#run?.sound?.allow()));
    this.addEventListener("fullscreenchange", () => this.#show());
    this.#show();
  }

  connectedCallback() {
    this.#sight.observe(this);
    document.addEventListener("visibilitychange", this.#onVisibility);
    // Observers report only after the first layout, and the download should not wait for that.
    if (this.checkVisibility?.() && this.getBoundingClientRect().top < innerHeight && this.#mayPreload) this.#begin();
  }

  disconnectedCallback() {
    this.#sight.disconnect();
    document.removeEventListener("visibilitychange", this.#onVisibility);
    // An element that is only being moved plays on.
    queueMicrotask(() => this.isConnected || this.#end());
  }

  /** @param {string} name @param {string | null} old @param {string | null} value */
  attributeChangedCallback(name, old, value) {
    if (name === "src" && old !== value) this.#end();
    if (name === "poster" && value !== null) this.#poster.src = value;
    if (name === "aria-label") this.#picture.ariaLabel = value;
    this.#setSurroundings();
    this.#show();
  }

  get ready() {
    return this.#begin().ready;
  }

  get time() {
    return this.#facts.time;
  }

  set time(seconds) {
    this.seek(seconds);
  }

  get paused() {
    return this.#facts.paused;
  }

  /** The scene's files, for the editor. */
  get project() {
    return this.#begin().project;
  }

  play() {
    this.#run?.sound?.allow();
    return this.#request("set_playing", true);
  }

  pause() {
    return this.#request("set_playing", false);
  }

  /** @param {number} seconds */
  async seek(seconds) {
    if (typeof seconds !== "number" || !(seconds <= MAX_SECONDS))
      throw new RangeError(`expected seconds from 0 to ${MAX_SECONDS}`);
    return this.#request("seek", Math.max(seconds, 0));
  }

  /** @param {string} name @param {ParamValue | null} value */
  setParam(name, value) {
    return this.#request("set_param", String(name), value === null || value === undefined ? undefined : written(value));
  }

  /** @param {string} path @param {string | Uint8Array | ArrayBuffer | null} content */
  async setFile(path, content) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content && new Uint8Array(content);
    return this.save(new Map([[(await this.project).pathOf(path), bytes]]));
  }

  /** Changes several files as one save, for the editor. @param {Changes} changes */
  save(changes) {
    return this.#request("save", changes);
  }

  async inspect() {
    return JSON.parse(await this.#ask("inspect"));
  }

  async problems() {
    const report = JSON.parse(await this.#ask("problems"));
    const crash = this.#run?.session.crash;
    if (crash)
      report.diagnostics.push({
        severity: "error",
        line: 1,
        column: 1,
        hint: null,
        message: crash.message,
        file: crash.file ?? (await this.project).scene,
      });
    return report;
  }

  get #facts() {
    return this.#run?.session.facts ?? NO_FACTS;
  }

  get #isSilent() {
    return this.hasAttribute("muted") || !this.#run?.sound?.isAllowed;
  }

  get #mayPreload() {
    return this.isConnected && this.hasAttribute("src") && this.getAttribute("preload") !== "none";
  }

  /** It waits for the project as `setFile` must, so that calls keep their order. @param {string} method @param {unknown[]} args */
  async #request(method, ...args) {
    const { session, project } = this.#begin();
    if (method !== "save") await project;
    await session.request(method, args);
    await this.#painted();
  }

  /** @param {string} method @returns {Promise<string>} */
  async #ask(method) {
    const { session, project } = this.#begin();
    await project;
    await session.request("wait");
    return session.request(method, [], false);
  }

  /** A worker's picture reaches the screen with the page's next frame. */
  async #painted() {
    for (let frames = 0; frames < 2 && this.#surroundings.isOnScreen && !document.hidden; frames++) {
      // The tab may be hidden before that frame comes.
      await new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 250)));
    }
  }

  #togglePlay() {
    (this.paused ? this.play() : this.pause()).catch(() => {});
  }

  #begin() {
    if (this.#run) return this.#run;
    const ended = new AbortController();
    const open = async () => {
      if (!this.hasAttribute("src")) throw new Error("This player has no `src`.");
      // It need not wait for the manifest.
      piece("core").catch(() => {});
      return Project.open(addressOf(this.getAttribute("src") ?? "", document.baseURI));
    };
    const project = open();
    const session = new Session(
      project,
      {
        newCanvas: () => {
          const canvas = make("canvas", { hidden: this.#picture.firstChild ? "" : null });
          // The last picture stays until the new canvas has one.
          this.#picture.append(canvas);
          return canvas;
        },
        onNews: (changed) => this.#follow(changed),
        onFailure: ({ message }) =>
          queueMicrotask(() => (Object.assign(this.#message, { textContent: message, hidden: false }), this.#show())),
      },
      this.#settings(),
    );
    const actions = {
      togglePlay: () => this.#togglePlay(),
      setDragged: (/** @type {boolean} */ isDragged) => this.#setSurroundings({ isDragged }),
    };
    const gestures = new Gestures(this, this.#picture, session, actions, ended.signal);
    const plays = this.hasAttribute("autoplay") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const ready = session.request("set_playing", [plays]).then(() => this.#painted());
    this.#run = { session, project, ready, ended, gestures };
    // A failure is shown over the poster, whether or not a script waits for it. Under `serve`, the next save may mend it.
    ready.catch(() => {});
    const save = (/** @type {Changes} */ changes) =>
      void this.save(changes).catch(() => ended.signal.aborted || location.reload());
    project.then(
      (it) => it.followSaves(save, ended.signal),
      () => {},
    );
    downloads.addEventListener("progress", () => this.#show(), { signal: ended.signal });
    this.#resize();
    this.#setSurroundings();
    this.#show();
    return this.#run;
  }

  #settings() {
    const assignments = [...new URLSearchParams(this.getAttribute("params") ?? "")];
    const count = (/** @type {string} */ name) =>
      Math.min(Math.max(Math.floor(Number(this.getAttribute(name))), 0), MAX_PASSES) || undefined;
    const quality = {
      samples: count("samples"),
      passes: count("passes"),
      fullDetail: this.hasAttribute("full-detail"),
    };
    return { params: assignments, camera: this.getAttribute("camera"), quality };
  }

  #end() {
    this.#run?.ended.abort();
    this.#run?.session.end(new DOMException("The player has left this scene.", "AbortError"));
    [this.#run, this.#hasShownPicture] = [undefined, false];
    this.#picture.replaceChildren();
    this.#message.hidden = true;
    this.#show({ params: [], markers: [] });
  }

  #resize() {
    const { clientWidth, clientHeight } = this.#picture;
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    this.#run?.session.set("resize", width, height, devicePixelRatio);
  }

  /** @param {{isOnScreen?: boolean, isDragged?: boolean, isScrubbing?: boolean}} changed */
  #setSurroundings(changed = {}) {
    const { isOnScreen, isDragged, isScrubbing } = Object.assign(this.#surroundings, changed);
    if (!this.#run && isOnScreen && this.#mayPreload) return void this.#begin();
    const isInSight = isOnScreen && !document.hidden;
    this.#run?.session.set("set_surroundings", isInSight, this.hasAttribute("loop"), isDragged, isScrubbing);
    if (isInSight && !this.paused) this.#run?.sound?.keepUp();
  }

  /** @param {Partial<Facts>} changed */
  #follow(changed) {
    const run = this.#run;
    if (!run) return;
    if (changed.hasSound && !run.sound) {
      run.sound = new Sound(run.session, () => this.#show(), run.ended.signal);
      run.sound.allow();
    }
    if ("time" in changed || changed.paused === false) run.sound?.keepUp();
    if (changed.readsInput || "isSteered" in changed) run.gestures.tellScripts();
    if (changed.hasPicture) {
      this.#hasShownPicture = true;
      this.#picture.replaceChildren(...[...this.#picture.children].slice(-1));
      this.#picture.firstElementChild?.removeAttribute("hidden");
    }
    if ("paused" in changed) this.#wakeControls();
    this.#show(changed);
    if ("paused" in changed) this.dispatchEvent(new Event(changed.paused ? "pause" : "play"));
    if ("time" in changed) this.dispatchEvent(new Event("timeupdate"));
  }

  #wakeControls() {
    this.#frame.classList.remove("idle");
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#frame.classList.toggle("idle", !this.paused || this.time > 0), IDLE_MS);
  }

  /** @param {Partial<Facts>} changed */
  #show(changed = {}) {
    const [facts, hasFailed] = [this.#facts, !this.#message.hidden];
    this.#poster.hidden = !this.hasAttribute("poster") || (this.#hasShownPicture && !hasFailed);
    const share = facts.hasPicture ? facts.progress : downloadedShare();
    this.#progress.hidden =
      !this.#run || hasFailed || (facts.hasPicture && (share === null || !this.hasAttribute("controls")));
    if (share === null || share === 1) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
    const crash = this.#run?.session.crash;
    const errors = [...(crash ? [`error: ${crash.message}`] : []), ...facts.errors].join("\n\n");
    if (this.#errors.textContent !== errors) this.#errors.textContent = errors;
    this.#errors.hidden = !errors || (facts.isLoaded && !this.hasAttribute("controls"));
    if (this.#run?.sound) this.#run.sound.muted = this.hasAttribute("muted");
    this.#controls.element.hidden = hasFailed;
    this.#controls.show(facts, changed, { isSilent: this.#isSilent, isFullscreen: this.matches(":fullscreen") });
  }
}

if (!customElements.get("pinwheel-player")) customElements.define("pinwheel-player", PinwheelPlayer);
