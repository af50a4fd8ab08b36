// What the Rust side imports: see `src/web/host.rs`.
/** @import { Files, Report } from "../protocol" */

export const host = {
  /** @type {Files} */
  files: new Map(),
  /** @type {string | null} */
  folder: null,
  /** Files that are known not to be there. @type {Set<string>} */
  absent: new Set(),
  /** @type {string | undefined} */
  panic: undefined,
  wake: () => {},
};

/** @param {Report} report @param {Transferable[]} transfer */
export const tell = (report, transfer = []) => postMessage(report, { transfer });

/** The language server's paths start at the project's folder with a slash. @param {string} path */
const inProject = (path) => path.replace(/^\//, "");

/** @param {string} path */
export function readFile(path) {
  path = inProject(path);
  // Every built-in shader is looked for in every folder above the scene, which is too many to ask a server about.
  const isAskedFor = host.folder !== null && !host.absent.has(path) && !/(^|\/)shaders\/builtin\//.test(path);
  return host.files.get(path) ?? (isAskedFor ? download(path) : undefined);
}

/** A worker may wait for the network, and loading is written to. @param {string} path */
function download(path) {
  const request = new XMLHttpRequest();
  request.open("GET", host.folder + path.split("/").map(encodeURIComponent).join("/"), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    throw "its server does not answer, or does not let this page read it";
  }
  if (request.status === 404) return void host.absent.add(path);
  if (request.status !== 200) throw `its server answers ${request.status}`;
  return host.files.set(path, new Uint8Array(request.response)).get(path);
}

/** @param {string} folder */
export function namesIn(folder) {
  const prefix = inProject(folder).replace(/([^/])$/, "$1/");
  const inside = [...host.files.keys()].filter((path) => path.startsWith(prefix));
  return [...new Set(inside.map((path) => path.slice(prefix.length).split("/")[0]))];
}

export const wake = () => host.wake();

/** @param {string} message */
export function notePanic(message) {
  host.panic = message;
}

/** @param {string} message */
export const publish = (message) => tell({ kind: "language", message: JSON.parse(message) });
