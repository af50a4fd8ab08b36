// Cuts the parts out of the module, so that only the scenes that use them download them.
//
// In the core, a part's function is a stub that writes the part's number to the first byte of memory and traps, and its
// constants are zeroes. A part is the list of stretches of the core that it replaces. The page patches them in before it
// compiles, so no function is renumbered and no call is slower.
import { PARTS, partsOfFunctions, tablesIn } from "./parts.js";
import { SECTION, functionsOf, sectionsOf, segmentsOf } from "./wasm.js";

const HEADER_BYTES = 8;

/** Its length, no locals, `i32.store8` of the part at 0, `unreachable` and `end`. @param {number} part */
const stub = (part) => Buffer.of(10, 0, 0x41, 0, 0x41, part, 0x3a, 0, 0, 0, 0x0b);

/** In five bytes whatever the number, so that the page can change it in place. @param {number} number */
const padded = (number) => [0, 1, 2, 3, 4].map((digit) => ((number >>> (7 * digit)) & 127) | (digit < 4 ? 128 : 0));

/** What is to be cut out, in order. @param {Buffer} module @param {string} map */
function cutsOf(module, map) {
  const functions = functionsOf(module);
  const code = partsOfFunctions(functions).map((parts, index) => {
    return { parts, start: functions[index].before, end: functions[index].end, standIn: stub(parts[0]) };
  });
  const segments = segmentsOf(module);
  const offsetOf = (/** @type {number} */ address) => {
    const segment = segments.findLast((it) => it.address <= address) ?? segments[0];
    return Math.min(segment.start + address - segment.address, segment.end);
  };
  const data = tablesIn(map, (address) => module.subarray(offsetOf(address))).map(({ address, bytes, part }) => {
    const [start, end] = [offsetOf(address), offsetOf(address + bytes - 1) + 1];
    return { parts: [part], start, end, standIn: Buffer.alloc(end - start) };
  });
  return [...code.filter(({ parts, start, end, standIn }) => parts.length && end - start > standIn.length), ...data];
}

/**
 * @param {Buffer} module with its names
 * @param {string} map the linker's
 */
export function split(module, map) {
  const cuts = cutsOf(module, map);
  /** @type {Map<string, {at: number, removed: number, bytes: Buffer}[]>} */
  const patches = new Map(Object.keys(PARTS).map((name) => [name, []]));
  const core = Buffer.alloc(module.length);
  let [length, codeSizeAt] = [module.copy(core, 0, 0, HEADER_BYTES), 0];
  for (const section of sectionsOf(module).filter(({ id }) => id !== SECTION.custom)) {
    core[length] = section.id;
    const sizeAt = length + 1;
    let read = section.start;
    length = sizeAt + 5;
    for (const { parts, start, end, standIn } of cuts.filter(
      (cut) => cut.start >= section.start && cut.start < section.end,
    )) {
      length += module.copy(core, length, read, start);
      const splice = { at: length, removed: standIn.length, bytes: module.subarray(start, end) };
      parts.forEach((part) => [...patches.values()][part - 1].push(splice));
      [length, read] = [length + standIn.copy(core, length), end];
    }
    length += module.copy(core, length, read, section.end);
    core.set(padded(length - sizeAt - 5), sizeAt);
    if (section.id === SECTION.code) codeSizeAt = sizeAt;
  }
  const pieces = new Map([["core", core.subarray(0, length)]]);
  for (const [name, splices] of patches) {
    const table = Uint32Array.from([
      splices.length,
      ...splices.flatMap(({ at, removed, bytes }) => [at, removed, bytes.length]),
    ]);
    pieces.set(name, Buffer.concat([Buffer.from(table.buffer), ...splices.map(({ bytes }) => bytes)]));
  }
  return { pieces, codeSizeAt };
}
