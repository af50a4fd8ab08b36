// Gives the Rust viewer its canvas, its turns and its frames.
/** @import { Changes, Opening, Order } from "../protocol" */
import { Display, Viewer } from "pinwheel-wasm";
import { host, tell } from "./host.js";

/** A longer rest than this is one with nothing to wait for. */
const LONGEST_REST_SECONDS = 3600;

/**
 * Starts the browser's graphics, which can be done while the module is still on its way.
 * @param {Extract<Order, {kind: "canvas"}>} order
 */
export async function prepareCanvas({ canvas, allowsWebgpu, quality }) {
  const isWebgpu = allowsWebgpu && Boolean(await navigator.gpu?.requestAdapter().catch(() => null));
  if (!isWebgpu) {
    // The renderer has its own depth and antialiasing.
    const context = canvas.getContext("webgl2", { alpha: false, depth: false, antialias: false });
    if (context) makeDepthReadable(context);
    // wgpu is to get this same context, and Firefox throws if it is asked twice.
    Object.assign(canvas, { getContext: () => context });
  }
  return { canvas, isWebgpu, quality };
}

/**
 * WebGL reads a depth texture as zero unless its filters are `NEAREST`, and wgpu leaves them as they start.
 * @param {WebGL2RenderingContext} gl
 */
function makeDepthReadable(gl) {
  const allocate = gl.texStorage2D.bind(gl);
  gl.texStorage2D = (target, levels, format, width, height) => {
    allocate(target, levels, format, width, height);
    if (format !== gl.DEPTH_COMPONENT32F) return;
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, filter, gl.NEAREST);
  };
}

export class Playing {
  #viewer;
  #turns = new MessageChannel();
  #isTurnAsked = false;
  #isFrameAsked = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Opening} opening */
  constructor(opening) {
    this.#viewer = new Viewer(JSON.stringify(opening));
    // A timer would wait 4 ms, and a microtask would keep messages out.
    this.#turns.port1.addEventListener("message", () => this.#takeTurn());
    this.#turns.port1.start();
    host.wake = () => this.#askForTurn();
    this.#askForTurn();
  }

  /** @param {ReturnType<typeof prepareCanvas>} prepared */
  async showOn(prepared) {
    const { canvas, isWebgpu, quality } = await prepared;
    this.#viewer.show_on();
    canvas.addEventListener("webglcontextlost", () => {
      this.#viewer.show_on();
      tell({ kind: "news", facts: { isLost: true } });
    });
    const display = await Display.open(canvas, isWebgpu, quality.samples, quality.passes, quality.fullDetail).catch(
      (error) => String(error),
    );
    if (typeof display === "string") return tell({ kind: "device", isWebgpu, error: display });
    tell({ kind: "device", isWebgpu });
    this.#viewer.show_on(display);
    this.#askForTurn();
  }

  /** @param {Extract<Order, {kind: "call"}>} order */
  call({ id, method, args, awaitsPicture }) {
    try {
      const result = this.#perform(method, args);
      if (awaitsPicture) this.#viewer.await_picture(id);
      else if (id) tell({ kind: "answer", id, result });
    } catch (error) {
      // Rust's own refusals are plain errors. Any other kind is a trap.
      if (Object.getPrototypeOf(error) !== Error.prototype) throw error;
      tell({ kind: "answer", id, error: /** @type {Error} */ (error).message });
    }
    this.#askForTurn();
  }

  /** @param {string} method @param {any[]} args */
  #perform(method, args) {
    const viewer = this.#viewer;
    switch (method) {
      case "wait":
        return;
      case "save": {
        /** @type {Changes} */
        const changes = args[0];
        for (const [path, content] of changes) {
          if (content) host.files.set(path, content);
          else if (host.files.delete(path)) host.absent.add(path);
        }
        return viewer.note_saved([...changes.keys()]);
      }
      case "sound":
        return viewer.sound((args[0] - performance.timeOrigin - performance.now()) / 1000, args[1], args[2]);
      case "set_param":
        // The parameter may be in a save that is still waiting.
        viewer.take_turn();
        return viewer.set_param(args[0], args[1]);
      default:
        return Reflect.apply(Reflect.get(viewer, method), viewer, args);
    }
  }

  #askForTurn() {
    if (!this.#isTurnAsked) this.#turns.port2.postMessage(null);
    this.#isTurnAsked = true;
  }

  #takeTurn() {
    this.#isTurnAsked = false;
    clearTimeout(this.#timer);
    const rest = this.#viewer.take_turn();
    const news = this.#viewer.news();
    if (news) tell({ kind: "news", facts: JSON.parse(news) });
    if (rest === 0) this.#askForTurn();
    else if (rest < LONGEST_REST_SECONDS) this.#timer = setTimeout(() => this.#takeTurn(), Math.ceil(rest * 1000));
    if (!this.#viewer.wants_frame()) return;
    // A hidden page gets no animation frames, and must still answer requests.
    if (this.#viewer.is_awaited()) return this.#draw();
    if (!this.#isFrameAsked) requestAnimationFrame(() => ((this.#isFrameAsked = false), this.#draw()));
    this.#isFrameAsked = true;
  }

  /** The next ticks run in a later task, so that the browser sends this frame off first. */
  #draw() {
    if (this.#viewer.wants_frame()) this.#viewer.draw();
    this.#askForTurn();
  }
}
