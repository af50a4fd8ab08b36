// A scene's files: those that its manifest lists, and under `pinwheel serve` each save of them.
/** @import { Changes, Files, Manifest } from "../protocol" */
import { download, isSingleFile } from "./download.js";

/** Players that start together and show one scene download it once. @type {Map<string, Promise<Uint8Array<ArrayBuffer> | null>>} */
const underWay = new Map();

/** @param {URL} url @param {RequestInit} [options] */
function bytesAt(url, options) {
  const read = async () => {
    const response = await download(url, options).finally(() => underWay.delete(url.href));
    return response && new Uint8Array(await response.arrayBuffer());
  };
  const bytes = underWay.get(url.href) ?? read();
  underWay.set(url.href, bytes);
  return bytes;
}

export class Project {
  /** As they were downloaded. @type {Files} */
  files = new Map();
  /** @type {Manifest["files"]} */
  #versions = {};
  #manifest;
  #folder;

  /** With no manifest beside the scene, the player fetches each file when it meets its name. @param {URL} scene */
  static async open(scene) {
    const listed = await bytesAt(new URL(`${scene.pathname}.json`, scene), { cache: "no-cache" }).catch(() => null);
    const name = decodeURIComponent(scene.pathname.split("/").at(-1) ?? "");
    const text = listed ? new TextDecoder().decode(listed) : "";
    // Some servers answer every unknown address with a page.
    return new Project(scene, text.startsWith("{") ? JSON.parse(text) : { scene: name, files: {}, parts: [] });
  }

  /** @param {URL} scene @param {Manifest} manifest */
  constructor(scene, manifest) {
    this.#manifest = manifest;
    this.#folder = new URL(`./${"../".repeat(manifest.scene.split("/").length - 1)}`, scene);
    this.scene = manifest.scene;
    this.parts = manifest.parts;
    /** Where other files may be fetched from. */
    this.folder = isSingleFile() || manifest.served_page ? null : this.#folder.href;
    this.downloaded = this.update(manifest);
  }

  /** Downloads what differs from the last manifest. @param {Manifest} manifest */
  async update({ files }) {
    /** @type {Changes} */
    const changes = new Map(
      Object.keys(this.#versions)
        .filter((path) => !Object.hasOwn(files, path))
        .map((path) => [path, null]),
    );
    const newer = Object.entries(files).filter(([path, version]) => this.#versions[path] !== version);
    const fetchOne = async (/** @type {[string, string]} */ [path, version]) => {
      const address = `${path.split("/").map(encodeURIComponent).join("/")}?${version}`;
      changes.set(path, await bytesAt(new URL(address, this.#folder)));
    };
    await Promise.all(newer.map(fetchOne));
    this.#versions = files;
    applyTo(this.files, changes);
    return changes;
  }

  /** @param {(changes: Changes) => void} onSave @param {AbortSignal} signal */
  followSaves(onSave, signal) {
    if (!this.#manifest.served_page) return;
    /** @type {Promise<unknown>} */
    let updated = this.downloaded.catch(() => {});
    /** @type {EventSource | undefined} */
    let saves;
    // A browser has only six connections to a server, so hidden tabs give theirs up.
    const connect = () => {
      saves?.close();
      if (document.hidden || signal.aborted) return;
      saves = new EventSource(new URL("/saves", this.#folder));
      saves.addEventListener("message", ({ data }) => {
        const manifest = JSON.parse(data);
        if (manifest.served_page !== this.#manifest.served_page) return location.reload();
        // If a download fails, the next message brings the file, since its version still differs.
        updated = updated
          .then(() => this.update(manifest))
          .then((changes) => void (changes.size && onSave(changes)), console.warn);
      });
    };
    document.addEventListener("visibilitychange", connect, { signal });
    signal.addEventListener("abort", connect);
    connect();
  }

  /** The path in the project of a name that is relative to the scene's folder. @param {string} name */
  pathOf(name) {
    const steps = this.scene.split("/").slice(0, -1);
    for (const step of name.split(/[/\\]/).filter((it) => it !== "" && it !== ".")) {
      if (step === ".." && steps.length && steps.at(-1) !== "..") steps.pop();
      else steps.push(step);
    }
    return steps.join("/");
  }
}

/** @param {Files} files @param {Changes} changes */
export function applyTo(files, changes) {
  for (const [path, content] of changes) {
    if (content) files.set(path, content);
    else files.delete(path);
  }
  return files;
}
