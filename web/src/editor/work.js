// The reader's changes: kept in the browser, put into a link, or downloaded with the rest of the project.
/** @import { Files } from "../protocol" */
import { deflateSync, inflateSync, strFromU8, strToU8, zipSync } from "fflate";
import { make } from "../dom.js";

/** Chat programs and servers cut longer links off. */
export const MAX_LINK_LENGTH = 8000;
/** What a link may unpack to. */
const MAX_SHARED_BYTES = 1 << 20;
const LINK_START = "#code=";
export const TEXT_FILE = /\.(ron|rhai|wgsl|csv|tsv|json|svg|srt|vtt)$/i;

/** A link's files end up in a download, so none may lead out of its folder. @param {string} path */
export const isGoodName = (path) =>
  TEXT_FILE.test(path) && path.split("/").every((step) => /^[^.\\:\p{Cc}][^\\:\p{Cc}]*$/u.test(step));

/** `null` unless it is text that the player would read the same way. @param {Uint8Array} bytes */
export function textOf(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return null;
  }
}

/** @param {Map<string, string>} edits */
export function linkTo(edits) {
  const packed = deflateSync(strToU8(JSON.stringify([...edits])), { level: 9 });
  return new URL(
    LINK_START + btoa(strFromU8(packed, true)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
    location.href,
  ).href;
}

export const linkInAddress = () => (location.hash.startsWith(LINK_START) ? location.hash : "");

/** The changes in the page's address. It throws if they are damaged. @returns {Map<string, string>} */
export function editsInLink() {
  if (!linkInAddress()) return new Map();
  const packed = strToU8(atob(location.hash.slice(LINK_START.length).replaceAll("-", "+").replaceAll("_", "/")), true);
  const edits = new Map(JSON.parse(strFromU8(inflateSync(packed, { out: new Uint8Array(MAX_SHARED_BYTES) }))));
  if (![...edits].every(([path, text]) => isGoodName(path) && typeof text === "string")) throw new Error("not files");
  return edits;
}

/** Each page and each link has work of its own, so opening a link loses nothing. Any call throws if the browser keeps nothing. */
export class Store {
  #prefix;

  /** @param {string} scene */
  constructor(scene) {
    this.#prefix = JSON.stringify(["pinwheel", location.pathname.replace(/index\.html$/, ""), scene, linkInAddress()]);
  }

  read() {
    const own = Object.entries(localStorage).filter(([key]) => key.startsWith(this.#prefix));
    return new Map(own.map(([key, text]) => [key.slice(this.#prefix.length), String(text)]));
  }

  /** @param {(path: string, text: string | null) => void} onWrite is told what another tab writes */
  follow(onWrite) {
    addEventListener(
      "storage",
      ({ key, newValue }) => key?.startsWith(this.#prefix) && onWrite(key.slice(this.#prefix.length), newValue),
    );
  }

  /** @param {string} path @param {string | null} text */
  write(path, text) {
    if (text === null) localStorage.removeItem(this.#prefix + path);
    else localStorage.setItem(this.#prefix + path, text);
  }
}

/** @param {string} name @param {Files} files */
export function downloadProject(name, files) {
  // The files are in the order in which they happened to arrive.
  const sorted = [...files].toSorted(([one], [other]) => (one < other ? -1 : 1));
  const zip = zipSync(Object.fromEntries(sorted.map(([path, content]) => [`${name}/${path}`, content])));
  const href = URL.createObjectURL(
    new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (zip)], { type: "application/zip" }),
  );
  make("a", { href, download: `${name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
