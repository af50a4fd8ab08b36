// A worker that runs the Rust side, as a player or as the language server. Nothing that it does can freeze the page.
/** @import { Order, Start } from "../protocol" */
import instantiate, { LanguageServer } from "pinwheel-wasm";
import { host, tell } from "./host.js";
import { Playing, prepareCanvas } from "./playing.js";

/** How long typing must pause before the scene is checked. The picture has the processor first. */
const CHECK_DELAY_MS = 150;

/** @type {WebAssembly.Memory | undefined} */
let memory;
/** @type {Playing | undefined} */
let playing;
/** @type {ReturnType<typeof prepareCanvas> | undefined} */
let prepared;
/** @type {LanguageServer | undefined} */
let server;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let checkTimer;

/** @param {Start} start */
async function load({ module, files, folder }) {
  Object.assign(host, { files, folder });
  ({ memory } = await instantiate({ module_or_path: module }));
}

/** @param {Order} order */
async function obey(order) {
  switch (order.kind) {
    case "canvas":
      prepared = prepareCanvas(order);
      return void playing?.showOn(prepared).catch(crash);
    case "play":
      await load(order);
      playing = new Playing(order.opening);
      return void (prepared && playing.showOn(prepared).catch(crash));
    case "call":
      return playing?.call(order);
    case "serve-language":
      await load(order);
      server = new LanguageServer(JSON.stringify(order.client));
      return;
    case "language":
      server?.receive(JSON.stringify(order.message));
      clearTimeout(checkTimer);
      checkTimer = setTimeout(() => server?.check(), CHECK_DELAY_MS);
  }
}

/** After a trap the Rust side is in no state to go on, so the page starts another worker. @param {unknown} error */
function crash(error) {
  // A function whose part is left out writes that part's number to the first byte. See `build/split.js`.
  const part = (memory && new Uint8Array(memory.buffer)[0]) || undefined;
  tell({ kind: "crash", message: host.panic ?? String(error), part });
  close();
}

let obeyed = Promise.resolve();
addEventListener("message", ({ data }) => (obeyed = obeyed.then(() => obey(data)).catch(crash)));
addEventListener("error", (event) => (event.preventDefault(), crash(event.error ?? event.message)));
addEventListener("unhandledrejection", (event) => (event.preventDefault(), crash(event.reason)));
