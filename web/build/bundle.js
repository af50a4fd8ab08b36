// node bundle.js MAP: turns what wasm-bindgen has left in `web/generated` into the files of `web/dist`.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { split } from "./split.js";

const path = (/** @type {string} */ name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

/** The licences of the packages that these files are from, each text once. @param {string[]} inputs */
function noticesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const licences = [...folders].flatMap((folder) =>
    readdirSync(path(folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `${folder}/${name}`),
  );
  const texts = new Set(licences.map((file) => readFileSync(path(file), "utf8").trim().replaceAll("*/", "* /")));
  const names = [...folders].map((folder) => folder.replace("node_modules/", "")).join(", ");
  return folders.size
    ? `/* Part of pinwheel, MIT OR Apache-2.0. It contains ${names}.\n\n${[...texts].join("\n\n")} */\n`
    : "";
}

/** @param {string} entry @param {import("esbuild").BuildOptions} options */
async function bundle(entry, options) {
  const { outputFiles = [], metafile } = await build({
    entryPoints: [path(entry)],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    absWorkingDir: path(""),
    format: "esm",
    target: "es2022",
    loader: { ".css": "text" },
    ...options,
  });
  // A single page has this inside a script element, which a comment's start could keep open. esbuild escapes its end tag.
  const text = outputFiles[0].text + noticesOf(Object.keys(metafile?.inputs ?? {}));
  if (/<\/script|<!--/i.test(text)) throw new Error(`${entry} cannot be put into a page`);
  return text;
}

const { pieces, codeSizeAt } = split(
  readFileSync(path("generated/pinwheel_bg.wasm")),
  readFileSync(process.argv[2], "latin1"),
);
/** @type {Map<string, Buffer | string>} */
const files = new Map();
/** @type {typeof PIECES} */
const listed = {};
for (const [name, content] of pieces) {
  // The page unpacks it, so it is small from any server. This is a quarter smaller than gzip, and no slower to unpack.
  const packed = execFileSync("zstd", ["--ultra", "-21", `--stream-size=${content.length}`], {
    input: content,
    maxBuffer: Infinity,
  });
  const version = createHash("sha256").update(packed).digest("hex").slice(0, 10);
  listed[name] = { file: `pinwheel-${name}-${version}.bin`, bytes: packed.length };
  files.set(listed[name].file, packed);
}
const worker = await bundle("src/worker/main.js", {
  format: "iife",
  alias: { "pinwheel-wasm": path("generated/pinwheel.js"), "pinwheel-host": path("src/worker/host.js") },
});
const constants = { PIECES: listed, CODE_SIZE_AT: codeSizeAt, WORKER_SOURCE: worker };
const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
files.set("pinwheel-editor.js", await bundle("src/editor/element.js", {}));
files.set("pinwheel.js", await bundle("src/player/element.js", { define }));

readdirSync(path("dist"))
  .filter((name) => name.startsWith("pinwheel"))
  .forEach((name) => rmSync(path(`dist/${name}`)));
for (const [name, content] of files) {
  writeFileSync(path(`dist/${name}`), content);
  console.log(`${(content.length / 1e6).toFixed(2)} MB  web/dist/${name}`);
}
