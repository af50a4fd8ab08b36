// The WebAssembly module. All of a page's players share each download, and each compiled module.
import { ZSTDDecoder } from "zstddec";
import { addressOf, download } from "./download.js";

/** Sends `progress` whenever more has arrived. */
export const downloads = new EventTarget();
const counted = { expected: 0, arrived: 0 };
export const downloadedShare = () => (counted.arrived ? Math.min(counted.arrived / counted.expected, 1) : null);

/** @type {Map<string, Promise<ArrayBuffer>>} */
const pieces = new Map();
/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modules = new Map();

/**
 * What has failed is forgotten, so that a later player tries again.
 * @template T @param {Map<string, Promise<T>>} cache @param {string} key @param {() => Promise<T>} make
 */
function once(cache, key, make) {
  const made = cache.get(key) ?? make();
  cache.set(key, made);
  made.catch(() => cache.delete(key));
  return made;
}

/** The core or a part, still compressed. @param {string} name */
export function piece(name) {
  return once(pieces, name, async () => {
    const response = await download(addressOf(PIECES[name].file, import.meta.url));
    if (!response?.body) throw new Error(`This page does not have the part of the player that is for ${name}.`);
    counted.expected += PIECES[name].bytes;
    const counter = new TransformStream({
      transform(chunk, controller) {
        counted.arrived += chunk.length;
        downloads.dispatchEvent(new Event("progress"));
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter)).arrayBuffer();
  });
}

/** @param {string} name */
async function unpacked(name) {
  const decoder = new ZSTDDecoder();
  const [packed] = await Promise.all([piece(name), decoder.init()]);
  return /** @type {Uint8Array<ArrayBuffer>} */ (decoder.decode(new Uint8Array(packed)));
}

/** @param {number} number */
export const partNumbered = (number) => Object.keys(PIECES)[number];

/** The module with these parts in it. @param {Iterable<string>} wanted */
export function compile(wanted) {
  const names = Object.keys(PIECES).filter((name) => name === "core" || [...wanted].includes(name));
  return once(modules, names.join(), async () => {
    const [core, ...patches] = await Promise.all(names.map(unpacked));
    return WebAssembly.compile(
      patches.length
        ? patched(
            core,
            patches.map(({ buffer }) => buffer),
          )
        : core,
    );
  });
}

/**
 * A part is a list of stretches of the core to replace, as `build/split.js` writes it.
 * @param {Uint8Array} core @param {ArrayBuffer[]} patches
 */
function patched(core, patches) {
  // A function may be in several parts.
  /** @type {Map<number, {at: number, removed: number, bytes: Uint8Array}>} */
  const byPlace = new Map();
  for (const patch of patches) {
    const count = new Uint32Array(patch, 0, 1)[0];
    const table = new Uint32Array(patch, 4, 3 * count);
    for (let row = 0, from = 4 + table.byteLength; row < table.length; from += table[row + 2], row += 3) {
      byPlace.set(table[row], {
        at: table[row],
        removed: table[row + 1],
        bytes: new Uint8Array(patch, from, table[row + 2]),
      });
    }
  }
  const splices = [...byPlace.values()].toSorted((one, other) => one.at - other.at);
  const growth = splices.reduce((sum, { removed, bytes }) => sum + bytes.length - removed, 0);
  const whole = new Uint8Array(core.length + growth);
  let [read, written] = [0, 0];
  for (const { at, removed, bytes } of splices) {
    whole.set(core.subarray(read, at), written);
    whole.set(bytes, written + at - read);
    [read, written] = [at + removed, written + at - read + bytes.length];
  }
  whole.set(core.subarray(read), written);
  // Only the code grows. Its length is in five bytes of seven bits each.
  for (let at = CODE_SIZE_AT, carry = growth; at < CODE_SIZE_AT + 5; at++, carry >>>= 7) {
    carry += whole[at] & 127;
    whole[at] = (whole[at] & 128) | (carry & 127);
  }
  return whole;
}

/** @type {string | undefined} */
let workerAddress;

/** Its script is inside this one, since a page on the disk or on another host may not start a worker from a file. */
export function startWorker() {
  workerAddress ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  return new Worker(workerAddress);
}
