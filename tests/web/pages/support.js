// Browsers, a file server and the pinwheel binary, for the tests of pages.
/** @import { Browser, Page } from "puppeteer-core" */
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

export const REPOSITORY = resolve(import.meta.dirname, "../../..");
export const BINARY = process.env.PINWHEEL ?? join(REPOSITORY, "target/debug/pinwheel");
export const BACK_ENDS = /** @type {const} */ (["webgl", "webgpu"]);
export const SIZE = { width: 320, height: 180 };
/** For what should happen at once, on a busy machine with no graphics card. */
const PATIENCE_MS = Number(process.env.PINWHEEL_PATIENCE_MS ?? 120_000);

const FLAGS = {
  none: ["--disable-gpu", "--disable-software-rasterizer", "--disable-3d-apis"],
  webgl: ["--enable-unsafe-swiftshader", "--use-angle=swiftshader"],
  // The system's OpenGL, which needs a display. Without a card, the usual compositor would starve it.
  gl: ["--use-angle=gl", "--ignore-gpu-blocklist", "--disable-gpu-compositing"],
  webgpu: [
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
  ],
};

const onPath = (/** @type {string} */ program) =>
  execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();

/** @param {keyof typeof FLAGS} backEnd @param {string} [display] for a window @param {string[]} more flags */
export function chromium(backEnd, display, more = []) {
  const args = [
    ...FLAGS[backEnd],
    ...more,
    "--disable-quic",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // Chromium's sandbox does not start as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const window = display
    ? { headless: false, env: { ...process.env, DISPLAY: display }, ignoreDefaultArgs: ["--enable-automation"] }
    : {};
  return puppeteer.launch({
    ...window,
    executablePath: onPath("chromium"),
    args,
    pipe: true,
    protocolTimeout: 4 * PATIENCE_MS,
  });
}

/** It has WebGL only on a display. @param {string} display */
export const firefox = (display) =>
  puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr"),
    headless: false,
    env: { ...process.env, DISPLAY: display },
    extraPrefsFirefox: { "webgl.force-enabled": true },
  });

/** A temporary folder with these files. It goes when the process ends. @param {Record<string, string | Buffer>} files */
export function folder(files = {}, environment = {}) {
  const root = mkdtempSync(join(tmpdir(), "pinwheel-pages-"));
  process.setMaxListeners(0).on("exit", () => rmSync(root, { recursive: true, force: true }));
  /** @param {string} name @param {string | Buffer} content */
  const write = (name, content) => (
    mkdirSync(dirname(join(root, name)), { recursive: true }),
    writeFileSync(join(root, name), content)
  );
  Object.entries(files).forEach(([name, content]) => write(name, content));
  /** @param {string[]} args */
  const run = (...args) =>
    promisify(execFile)(BINARY, args, { cwd: root, env: { ...process.env, ...environment }, maxBuffer: Infinity });
  return {
    root,
    write,
    run,
    path: (/** @type {string} */ name) => join(root, name),
    url: (/** @type {string} */ name) => `file://${join(root, name)}`,
  };
}

/** Serves a folder as the plainest host would, and notes what is asked for. @param {string} root */
export async function host(root) {
  /** @type {string[]} */
  const requests = [];
  const state = { requests, url: "", before: /** @type {(path: string) => unknown} */ (() => {}) };
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", "http://host").pathname).replace(/\/$/, "/index.html");
    requests.push(path);
    await state.before(path);
    const content = await readFile(join(root, path)).catch(() => null);
    const kind =
      { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" }[extname(path)] ??
      "application/octet-stream";
    response.writeHead(content ? 200 : 404, { "Content-Type": kind, "Cache-Control": "max-age=600" }).end(content);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  server.on("connection", (socket) => socket.unref());
  state.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`;
  return state;
}

/**
 * A new tab. `complaints` collects what it and its workers throw or log as errors.
 * @param {Browser | import("puppeteer-core").BrowserContext} browser @param {import("puppeteer-core").Viewport} viewport
 */
export async function tab(browser, viewport = SIZE) {
  const page = await browser.newPage();
  /** @type {string[]} */
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (message) => ["error", "warn"].includes(message.type()) && complaints.push(message.text()));
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewport(viewport);
  return Object.assign(page, { complaints });
}

/**
 * Runs a function in the page, with its first player.
 * @template {any[]} Args @template Result
 * @param {Page | import("puppeteer-core").Frame} page @param {(player: any, ...args: Args) => Result} use @param {Args} args
 * @returns {Promise<Awaited<Result>>}
 */
export async function withPlayer(page, use, ...args) {
  await page.waitForFunction(() => document.querySelector("pinwheel-player:defined"), { polling: 20 });
  return /** @type {any} */ (page).$eval("pinwheel-player", use, ...args);
}

/** @param {Page} page @param {string} url */
export async function open(page, url) {
  await page.goto(url);
  await withPlayer(page, (player) => player.ready);
}

/** @param {Page} page */
export const screenshot = async (page) => PNG.sync.read(Buffer.from(await page.screenshot()));
export const readPicture = (/** @type {string} */ path) => PNG.sync.read(readFileSync(path));

/** At shares of the page's width and height. @param {Page} page */
export async function colorAt(page, x = 0.5, y = 0.5) {
  const { width, height, data } = await screenshot(page);
  const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
  return [...data.subarray(at, at + 3)];
}

/** The mean difference in levels, and the share of pixels that differ by over 24. @param {PNG} one @param {PNG} other */
export function difference(one, other) {
  let [sum, far] = [0, 0];
  for (let at = 0; at < one.data.length; at += 4) {
    const levels = [0, 1, 2].map((channel) => Math.abs(one.data[at + channel] - other.data[at + channel]));
    sum += (levels[0] + levels[1] + levels[2]) / 3;
    far += Number(Math.max(...levels) > 24);
  }
  return { mean: sum / (one.data.length / 4), far: far / (one.data.length / 4) };
}

/** Tries an assertion until it holds. @template T @param {() => Promise<T>} attempt */
export async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE_MS / 3; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
