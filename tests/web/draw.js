// node draw.js MODEL PANORAMA.hdr VIEW OUT.png: draws a model with three.js in a headless Chromium.
// VIEW is the JSON that page.js describes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";

const [model, panorama, view, output] = process.argv.slice(2);
const imports = { three: "/node_modules/three/build/three.module.js", "three/addons/": "/node_modules/three/examples/jsm/" };
const page = `<script type="importmap">${JSON.stringify({ imports })}</script><script type="module" src="/page.js"></script>`;
/** @type {Record<string, string | Buffer>} */
const served = { "/": page, "/view": view, "/model": await readFile(model), "/panorama": await readFile(panorama) };

const server = createServer(async (request, response) => {
  const path = new URL(request.url ?? "", "http://127.0.0.1").pathname;
  if (request.method === "POST") {
    writeFileSync(output, await buffer(request));
    browser.kill();
  } else if (path.endsWith(".wasm")) {
    response.end(await readFile(join(import.meta.dirname, path)));
  } else if (/\.(bin|ktx2)$/.test(path)) {
    response.end(await readFile(join(dirname(model), path)));
  } else if (path.endsWith(".js")) {
    response.setHeader("Content-Type", "text/javascript").end(await readFile(join(import.meta.dirname, path)));
  } else {
    response.setHeader("Content-Type", "text/html").end(served[path]);
  }
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const profile = mkdtempSync(join(tmpdir(), "pinwheel-chromium-"));
const flags = [
  // Chromium's sandbox does not start as root, or in most containers. It opens only the page above.
  "--no-sandbox",
  "--headless",
  "--remote-debugging-pipe",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-logging=stderr",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  `--user-data-dir=${profile}`,
];
// The debugging pipes keep it open for as long as this program runs, and no longer.
const browser = spawn("chromium", [...flags, `http://127.0.0.1:${port}/`], { stdio: ["ignore", 2, 2, "pipe", "pipe"] });
await once(browser, "exit");
// Its helper processes may still be writing there. Unlike `rmSync`, this lists the files again on each try.
await rm(profile, { recursive: true, force: true, maxRetries: 10 });
process.exit();
