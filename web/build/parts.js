// Which of the module's functions and constants only some scenes use. `src/export/page/parts.rs` says which scenes.
/** @import { functionsOf } from "./wasm.js" */

/** The crates and modules of each part. None may run in a scene that does not have the part's feature. */
export const PARTS = {
  editor: "pinwheel::lsp pinwheel::web::language languageserver gen_lsp_types lsp_server",
  text: `parley parlance fontique harfrust skrifa read_fonts font_types icu_
    pinwheel::geometry::text::(glyph|layout)::`,
  formulas: "ratex_ unicode_normalization",
  physics:
    "rapier3d parry3d pinwheel::physics::(advance|contacts|engine|form|hulls|joint|pieces|rigid|soft|state::State)",
  sound: "symphonia rusty_opus pinwheel::audio::file:: pinwheel::speaker::(voice|follower::Follower)",
  models: "gltf draco_core meshoptimizer pinwheel::asset::model::(gltf|obj|mtl|ply|stl|loader)::",
  pictures:
    "image:: image_webp png:: tiff exr:: zune_ moxcms pxfm basisu pinwheel::asset::image::(ktx2|profile|other_tiff)::",
  solids: "manifold_rust usvg roxmltree clipper2 pinwheel::geometry::svg:: pinwheel::asset::svg::",
  tables: "chardetng html_escape csv pinwheel::asset::(table::csv|subtitles::load_subtitles)",
};
const PATTERNS = Object.values(PARTS).map((paths) => new RegExp(`^<*(${paths.split(/\s+/).join("|")})`));
/** Smaller constants may be shared between crates. */
const LEAST_TABLE_BYTES = 512;
/**
 * The compiler merges equal functions under one of their names, so the name of a small one says little about who uses it.
 * Below the first size, the core keeps any that it calls. Below the second, it keeps any that a pointer may reach.
 */
const [UNIQUE_BYTES, TRIVIAL_BYTES] = [400, 48];
/** What every crate has its own equal copies of. */
const BOILERPLATE = / as (core|alloc|std|serde\w*)::/;

/** From 1, or 0 for the core. @param {string} name */
const partNamed = (name) => 1 + PATTERNS.findIndex((pattern) => pattern.test(name));

/**
 * The parts that each function is in, and none for the core. A function that no part names is where its callers are.
 * @param {ReturnType<typeof functionsOf>} functions
 */
export function partsOfFunctions(functions) {
  const sizes = functions.map(({ start, end }) => end - start);
  const named = functions.map(({ name }, index) =>
    sizes[index] < (BOILERPLATE.test(name) ? UNIQUE_BYTES : TRIVIAL_BYTES) ? 0 : partNamed(name),
  );
  const isEntry = (/** @type {number} */ index) => named[index] && sizes[index] >= UNIQUE_BYTES;
  const reachedFrom = (/** @type {(index: number) => boolean} */ isStart) => {
    const reached = new Set([...functions.keys()].filter(isStart));
    for (const caller of reached) functions[caller].calls.forEach((callee) => isEntry(callee) || reached.add(callee));
    return reached;
  };
  const core = reachedFrom((index) => functions[index].isPointedTo && !named[index]);
  const parts = PATTERNS.map((_, before) => reachedFrom((index) => named[index] === before + 1));
  return functions.map((_, index) =>
    core.has(index) ? [] : parts.flatMap((part, before) => (part.has(index) ? [before + 1] : [])),
  );
}

/**
 * The parts' large constants, from the linker's map.
 * @param {string} map @param {(address: number) => Buffer} memoryAt
 */
export function tablesIn(map, memoryAt) {
  const rows = map.matchAll(
    /^ *([\da-f]+) +[\da-f]+ +([\da-f]+) .*[/\\](?:lib(\w+)-\w+\.rlib\(|pinwheel).*:\(\.rodata(.*)/gm,
  );
  const tables = [...rows].map(([, address, bytes, crate, symbol]) => ({
    address: parseInt(address, 16),
    bytes: parseInt(bytes, 16),
    crate,
    symbol,
  }));
  // The fonts are constants, so the compiler copies them into pinwheel's own data. TrueType starts with 1.0, and has large tables.
  const isFont = (/** @type {number} */ address, /** @type {number} */ bytes) =>
    bytes > 100_000 && memoryAt(address).readUInt32BE() === 0x10000;
  /** @param {(typeof tables)[0]} table */
  const partOf = ({ address, bytes, crate, symbol }) => {
    // Old encodings are read only once they have been detected.
    if (symbol.includes("encoding_rs4data")) return partNamed("chardetng");
    return crate ? partNamed(`${crate}::`) : isFont(address, bytes) ? partNamed("skrifa") : 0;
  };
  return tables
    .filter(({ bytes }) => bytes >= LEAST_TABLE_BYTES)
    .map((table) => ({ ...table, part: partOf(table) }))
    .filter(({ part }) => part);
}
