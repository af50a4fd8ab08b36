// Starts Vite and a Chromium window on it.
//
// node launch.js WORKLOAD [FLAG]...
//   --backend NAME   a key of BACKENDS
//   --vsync          keep Chromium's 60 Hz frame limit
//   --gpu-compositing  Chromium's default compositor; use it on a real GPU
//   --instanced      InstancedMesh in place of one Mesh per node (farm, swarm, shaded)
//   --custom-tower   the tower uses src/tower.frag
//   --still          hold t = 0
//   --update-only    draw nothing; print the cost of animation and propagation
//   --models         the workload is one of src/models.js
//   --cpu-only       with --models, print the time that a frame's commands take to make
//   --tick-and-draw  the workload has a page of its own, which prints the time of a step and a picture
//   --serve          Vite only; print its port
//   --attach PORT    Chromium only, on a Vite that is already running
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer as createSocket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

/** @type {Record<string, string[]>} */
const BACKENDS = {
  gl: ["--use-angle=gl"],
  "gl-egl": ["--use-angle=gl-egl"],
  vulkan: ["--use-angle=vulkan"],
  swiftshader: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
};
const PAGE_FLAGS = /** @type {const} */ ([
  "instanced",
  "custom-tower",
  "still",
  "update-only",
  "cpu-only",
]);
const ADDONS = [
  "loaders/GLTFLoader",
  "loaders/HDRLoader",
  "loaders/KTX2Loader",
  "misc/GPUComputationRenderer",
  "objects/Reflector",
];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    backend: { type: "string", default: "gl" },
    attach: { type: "string" },
    serve: { type: "boolean" },
    "gpu-compositing": { type: "boolean" },
    vsync: { type: "boolean" },
    instanced: { type: "boolean" },
    "custom-tower": { type: "boolean" },
    still: { type: "boolean" },
    "update-only": { type: "boolean" },
    models: { type: "boolean" },
    "tick-and-draw": { type: "boolean" },
    "cpu-only": { type: "boolean" },
  },
});

/** @returns {Promise<number>} */
function freePort() {
  return new Promise((resolve) => {
    const socket = createSocket().listen(0, "127.0.0.1", () => {
      const { port } = /** @type {import("node:net").AddressInfo} */ (socket.address());
      socket.close(() => resolve(port));
    });
  });
}

/** @param {number} port */
async function serve(port) {
  const { createServer } = await import("vite");
  const server = await createServer({
    root: import.meta.dirname,
    configFile: false,
    logLevel: "warn",
    optimizeDeps: {
      include: ["three", ...ADDONS.map((name) => `three/addons/${name}.js`)],
      noDiscovery: true,
    },
    server: {
      host: "127.0.0.1",
      port,
      strictPort: true,
      warmup: { clientFiles: ["./src/*.js"] },
      // Cross-origin isolation gives performance.now() its fine resolution.
      headers: {
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Embedder-Policy": "require-corp",
      },
    },
  });
  return server.listen();
}

/** @param {number} port */
function browse(port) {
  const query = [`workload=${positionals[0] ?? "one"}`, ...PAGE_FLAGS.filter((f) => flags[f])];
  const ownPage = `${positionals[0]}.html`;
  const page = existsSync(join(import.meta.dirname, ownPage)) ? ownPage : flags.models ? "models.html" : "";
  const url = `http://127.0.0.1:${port}/${page}?${query.join("&")}`;
  const profile = mkdtempSync(join(tmpdir(), "three-peer-"));
  const args = [
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...(flags.vsync ? [] : ["--disable-gpu-vsync", "--disable-frame-rate-limit"]),
    ...(flags["update-only"] ? ["--headless", "--disable-gpu"] : BACKENDS[flags.backend]),
    // Without a GPU, the GPU compositor starves presentation once the frame limit is off.
    ...(flags["gpu-compositing"] ? [] : ["--disable-gpu-compositing"]),
    "--ignore-gpu-blocklist",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--test-type", // no warning bar above the page
    "--kiosk",
    "--window-position=0,0",
    "--window-size=1280,720",
    `--user-data-dir=${profile}`,
    flags["update-only"] ? url : `--app=${url}`,
  ];
  const browser = spawn(process.env.CHROMIUM ?? "chromium", args, { stdio: ["ignore", 2, 2] });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => browser.kill());
  browser.on("exit", async () => {
    // Its helpers may still be writing, and only this form lists the folder again on a retry.
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
    process.exit();
  });
  return browser;
}

if (flags.attach) {
  browse(Number(flags.attach));
} else {
  // Vite first: a refused connection would cost Chromium a retry a second later.
  const port = await freePort();
  const server = await serve(port);
  if (flags.serve) console.log(JSON.stringify({ port }));
  const browser = flags.serve ? null : browse(port);
  server.ws.on("peer:report", (data) => {
    console.log(JSON.stringify(data));
    if (["update_ms", "cpu_ms", "frame_ms", "error"].some((field) => field in data)) browser?.kill();
  });
}
