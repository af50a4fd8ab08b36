// One scene's worker. If that crashes, or needs a part that it lacks, another takes over where it was.
/** @import { Changes, Facts, Files, Quality, Report } from "../protocol" */
/** @import { Project } from "./project.js" */
import { compile, partNumbered, startWorker } from "./module.js";
import { applyTo } from "./project.js";

/** A driver that resets the card again and again can take the whole machine down. */
const MOST_LOSSES_A_MINUTE = 3;
const NO_GRAPHICS = "This browser cannot play the scene, because it has neither WebGPU nor WebGL2.";

/** @type {Facts} */
export const NO_FACTS = {
  time: 0,
  paused: true,
  length: null,
  progress: null,
  markers: [],
  params: [],
  values: {},
  asked: [],
  errors: [],
  shown: 0,
  readsInput: false,
  hasSound: false,
  isLoaded: false,
  hasPicture: false,
  isSteered: false,
  isLost: false,
};

/**
 * @typedef {object} Request
 * @property {{kind: "call", id: number, method: string, args: any[], awaitsPicture: boolean}} order
 * @property {(result: any) => void} resolve
 * @property {(error: Error) => void} reject
 *
 * @typedef {object} Owner
 * @property {() => HTMLCanvasElement} newCanvas
 * @property {(changed: Partial<Facts>) => void} onNews
 * @property {(error: Error) => void} onFailure
 */

export class Session {
  facts = { ...NO_FACTS };
  /** What the last crash was, until its file is saved again. @type {{message: string, file?: string} | undefined} */
  crash;
  #owner;
  #settings;
  /** @type {Worker | undefined} */
  #worker;
  #isOpen = false;
  /** @type {Error | undefined} */
  #failure;
  /** @type {Map<number, Request>} */
  #requests = new Map();
  #lastId = 0;
  /** The last request that saved each file. @type {Map<string, number>} */
  #savedAt = new Map();
  /** The last arguments of each call that a new worker must be told again. @type {Map<string, unknown[]>} */
  #standing = new Map();
  /** The files when they last had no error, and the saves that have been shown since. @type {Files} */
  #goodFiles = new Map();
  /** @type {Changes} */
  #laterSaves = new Map();
  /** @type {Set<string>} */
  #parts = new Set();
  /** @type {Project | undefined} */
  #project;
  #allowsWebgpu = true;
  #isWebgpu = false;
  /** @type {number[]} */
  #losses = [];

  /**
   * @param {Promise<Project>} project @param {Owner} owner
   * @param {{params: [string, string][], camera: string | null, quality: Quality}} settings
   */
  constructor(project, owner, settings) {
    this.#owner = owner;
    this.#settings = settings;
    const download = async () => {
      this.#project = await project;
      this.#parts = new Set(this.#project.parts);
      await Promise.all([this.#project.downloaded, compile(this.#parts)]);
      this.#goodFiles = new Map(this.#project.files);
    };
    this.#start(download());
  }

  get parts() {
    return [...this.#parts];
  }

  /** Settles with the method's result or, with `awaitsPicture`, once the picture shows it. @param {string} method @param {unknown[]} args */
  request(method, args = [], awaitsPicture = true) {
    if (this.#failure) return Promise.reject(this.#failure);
    const order = { kind: /** @type {const} */ ("call"), id: ++this.#lastId, method, args, awaitsPicture };
    if (method === "save") /** @type {Changes} */ (args[0]).forEach((_, path) => this.#savedAt.set(path, order.id));
    if (this.#isOpen) this.#worker?.postMessage(order);
    return new Promise((resolve, reject) => this.#requests.set(order.id, { order, resolve, reject }));
  }

  /** For what needs no answer. @param {string} method @param {unknown[]} args */
  send(method, ...args) {
    if (this.#isOpen) this.#worker?.postMessage({ kind: "call", id: 0, method, args, awaitsPicture: false });
  }

  /** As `send`, for what holds until it is said again. @param {string} method @param {unknown[]} args */
  set(method, ...args) {
    this.#standing.set(method, args);
    this.send(method, ...args);
  }

  /** @param {Error} error */
  end(error) {
    this.#stopWorker();
    this.#failure ??= error;
    this.#requests.forEach(({ reject }) => reject(error));
    this.#requests.clear();
  }

  #stopWorker() {
    this.#worker?.terminate();
    [this.#worker, this.#isOpen] = [undefined, false];
  }

  /** @param {Error} error */
  #fail(error) {
    if (this.#failure) return;
    this.end(error);
    this.#owner.onFailure(error);
  }

  /** @param {Promise<unknown>} [downloaded] */
  async #start(downloaded) {
    try {
      this.#stopWorker();
      const worker = (this.#worker = startWorker());
      worker.addEventListener("message", ({ data }) => worker === this.#worker && this.#hear(data));
      worker.addEventListener("error", () =>
        this.#fail(new Error("This page does not let the player start a worker.")),
      );
      this.#giveCanvas();
      await downloaded;
      const module = await compile(this.#parts);
      if (worker !== this.#worker || !this.#project) return;
      const { scene, folder } = this.#project;
      const opening = {
        scene,
        params: this.facts.assignments ?? this.#settings.params,
        camera: this.#settings.camera,
        time: this.facts.time,
      };
      worker.postMessage({ kind: "play", module, files: this.#goodFiles, folder, opening });
      this.#isOpen = true;
      this.#standing.forEach((args, method) => this.send(method, ...args));
      if (this.#laterSaves.size) this.send("save", this.#laterSaves);
      if (!this.facts.paused) this.send("set_playing", true);
      this.#requests.forEach(({ order }) => worker.postMessage(order));
    } catch (error) {
      this.#fail(/** @type {Error} */ (error));
    }
  }

  #giveCanvas() {
    const element = this.#owner.newCanvas();
    if (!element.transferControlToOffscreen) throw new Error(NO_GRAPHICS);
    const canvas = element.transferControlToOffscreen();
    const order = { kind: "canvas", canvas, allowsWebgpu: this.#allowsWebgpu, quality: this.#settings.quality };
    this.#worker?.postMessage(order, [canvas]);
  }

  /** @param {Report} report */
  #hear(report) {
    if (report.kind === "news") {
      this.#takeNews(report.facts);
    } else if (report.kind === "answer") {
      const request = this.#requests.get(report.id);
      this.#requests.delete(report.id);
      if (report.error === undefined) request?.resolve(report.result);
      else request?.reject(new Error(report.error));
    } else if (report.kind === "device") {
      this.#isWebgpu = report.isWebgpu;
      if (report.error !== undefined) this.#replaceDevice(report.error);
    } else if (report.kind === "crash") {
      this.#recover(report).catch((error) => this.#fail(error));
    }
  }

  /** @param {Partial<Facts>} changed */
  #takeNews(changed) {
    changed.prints?.forEach((line) => console.log("%s", line));
    Object.assign(this.facts, changed);
    const shown = [...this.#requests.values()].filter(
      ({ order }) => order.awaitsPicture && order.id <= (changed.shown ?? 0),
    );
    for (const { order, resolve } of shown) {
      if (order.method === "save") this.#remember(order.args[0]);
      this.#requests.delete(order.id);
      resolve(undefined);
    }
    if (shown.length && this.facts.errors.length === 0 && this.#unshownSaves().length === 0) {
      applyTo(this.#goodFiles, this.#laterSaves);
      this.#laterSaves.clear();
    }
    this.#owner.onNews(changed);
    if (changed.isLost) this.#replaceDevice();
  }

  /** @param {Changes} changes */
  #remember(changes) {
    this.#laterSaves = new Map([...this.#laterSaves, ...changes]);
    if (this.crash?.file === undefined || changes.has(this.crash.file)) this.crash = undefined;
  }

  #unshownSaves() {
    return [...this.#requests.values()].filter(({ order }) => order.method === "save");
  }

  /** A canvas keeps its kind of context for good, so each try takes a new one. @param {string} [refusal] */
  #replaceDevice(refusal) {
    const now = performance.now();
    const hasDrawn = this.#losses.length > 0 || this.facts.hasPicture;
    if (this.#isWebgpu && (refusal !== undefined || !this.facts.hasPicture)) {
      // Some browsers offer WebGPU, and then cannot show it.
      this.#allowsWebgpu = false;
    } else if (!hasDrawn) {
      return this.#fail(new Error(NO_GRAPHICS, { cause: refusal }));
    } else if (
      (this.#losses = [...this.#losses.filter((time) => time > now - 60_000), now]).length > MOST_LOSSES_A_MINUTE
    ) {
      return this.#fail(new Error("The graphics device was lost again and again. Reload the page to go on."));
    }
    this.facts.hasPicture = false;
    const worker = this.#worker;
    // A browser needs a moment to start its graphics again.
    setTimeout(() => worker === this.#worker && this.#giveCanvas(), 500 * this.#losses.length);
  }

  /** @param {Extract<Report, {kind: "crash"}>} crash */
  async #recover({ message, part }) {
    this.#stopWorker();
    if (part !== undefined && !this.#parts.has(partNumbered(part))) {
      const parts = new Set([...this.#parts, partNumbered(part)]);
      try {
        await compile(parts);
        this.#parts = parts;
        return this.#failure ?? this.#start();
      } catch (error) {
        message = `${/** @type {Error} */ (error).message} Export the scene again, as a site or with --editor.`;
      }
    } else if (/call stack|recursion/i.test(message)) {
      message = "This is nested more deeply than a browser allows.";
    }
    const saves = this.#unshownSaves();
    // With no save to blame, it is tried once more without playing.
    if (!saves.length && (this.crash || !this.facts.hasPicture)) throw new Error(`The player has stopped. ${message}`);
    /** @type {Changes} */
    const changes = new Map(saves.flatMap(({ order }) => [...order.args[0]]));
    if (changes.size <= 1) this.crash = { message, file: [...changes.keys()][0] };
    const retried = saves.length ? this.#saveOneByOne(changes.size > 1 ? changes : new Map()) : Promise.resolve();
    for (const { order, resolve, reject } of saves.length ? saves : this.#requests.values()) {
      this.#requests.delete(order.id);
      if (saves.length) retried.then(resolve, reject);
      else reject(new Error(message));
    }
    this.facts.paused ||= !saves.length;
    if (!this.#failure) this.#start();
  }

  /** So that only the file that is to blame is left out. A later save of a file wins. @param {Changes} changes */
  async #saveOneByOne(changes) {
    const since = this.#lastId;
    await this.request("wait");
    for (const [path, content] of changes) {
      if ((this.#savedAt.get(path) ?? 0) <= since) await this.request("save", [new Map([[path, content]])]);
    }
  }
}
