// Finds the functions and the data in a WebAssembly module's bytes.

export const SECTION = { custom: 0, import: 2, export: 7, element: 9, code: 10, data: 11 };
const CALL = 0x10;
const FUNCTION_NAMES = 1;

class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** LEB128. Addresses are signed, but all are positive. */
  number() {
    let value = 0;
    for (let shift = 0, byte = 128; byte & 128; shift += 7) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * 2 ** shift;
    }
    return value;
  }

  /** Goes past a stretch that has its length before it. */
  stretch() {
    const [before, length] = [this.at, this.number()];
    return { before, start: this.at, end: (this.at += length) };
  }

  text() {
    const { start, end } = this.stretch();
    return this.bytes.toString("utf8", start, end);
  }

  /** @template T @param {() => T} item */
  list(item) {
    return Array.from({ length: this.number() }, item);
  }

  /** A segment's flags, and then the `i32.const` and `end` that give its place. */
  segmentStart() {
    if (this.bytes.readUInt16BE(this.at) !== 0x0041) throw new Error("a segment is of an unexpected kind");
    this.at += 2;
    const place = this.number();
    this.at += 1;
    return place;
  }
}

/** @param {Buffer} module */
export function sectionsOf(module) {
  const sections = [];
  for (const reader = new Reader(module, 8); reader.at < module.length;) {
    sections.push({ id: module[reader.at++], ...reader.stretch() });
  }
  return sections;
}

/** @param {Buffer} module @param {number} id */
const open = (module, id) => new Reader(module, sectionsOf(module).find((section) => section.id === id)?.start);

/** @param {Buffer} module */
function namesOf(module) {
  const custom = sectionsOf(module).filter(({ id }) => id === SECTION.custom);
  const reader = custom.map(({ start }) => new Reader(module, start)).find((it) => it.text() === "name");
  if (!reader) throw new Error("the module has no names");
  while (module[reader.at++] !== FUNCTION_NAMES) reader.stretch();
  reader.number();
  return new Map(reader.list(() => [reader.number(), reader.text().replace(/\[\w+\]/g, "")]));
}

/**
 * Each function that the module defines, in order. `calls` are places in this list. They are found without decoding
 * instructions, so there may be too many, and never too few.
 * @param {Buffer} module
 */
export function functionsOf(module) {
  // wasm-bindgen imports only functions.
  const [names, imported] = [namesOf(module), open(module, SECTION.import).number()];
  const [exports, elements, code] = [SECTION.export, SECTION.element, SECTION.code].map((id) => open(module, id));
  const exported = exports.list(() => (exports.text(), { kind: exports.number(), index: exports.number() }));
  const inTables = elements.list(() => (elements.segmentStart(), elements.list(() => elements.number()))).flat();
  const pointedTo = new Set([...exported.filter(({ kind }) => kind === 0).map(({ index }) => index), ...inTables]);
  const bodies = code.list(() => code.stretch());
  return bodies.map((body, index) => {
    /** @type {number[]} */
    const calls = [];
    for (let at = body.start; at < body.end; at++) {
      if (module[at] === CALL) calls.push(new Reader(module, at + 1).number() - imported);
    }
    const name = names.get(imported + index) ?? "";
    return {
      ...body,
      name,
      isPointedTo: pointedTo.has(imported + index),
      calls: calls.filter((callee) => callee in bodies),
    };
  });
}

/** Each stretch of initial memory: its address, and its place in the module. @param {Buffer} module */
export function segmentsOf(module) {
  const data = open(module, SECTION.data);
  return data.list(() => ({ address: data.segmentStart(), ...data.stretch() }));
}
