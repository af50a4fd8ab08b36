// Every shipped scene, as a single file from the disk: its numbers and its picture against the native commands'.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  BACK_ENDS,
  REPOSITORY,
  SIZE,
  chromium,
  difference,
  folder,
  open,
  readPicture,
  screenshot,
  tab,
  withPlayer,
} from "./support.js";

/** Adapters differ at edges, in their samples' places and in how they filter. */
const MOST_MEAN_LEVELS = 0.8;
const MOST_FAR_PIXELS = 0.015;
/** Their grain is finer than a pixel, so it depends on the driver. For WebGPU, the command draws them with the browser's own. */
const FINE_GRAINED = ["ocean", "reef"];
/** WebGL cannot smooth the edges of its sparks. */
const REEF_ALLOWANCE = 3;
const SWIFTSHADER = { VK_ICD_FILENAMES: "/usr/lib/chromium/vk_swiftshader_icd.json" };
/** Simulations on two adapters drift apart. */
const BUFFER_SECONDS = 0.05;
/** Enough to refine a picture, which with all 64 takes half a minute in software. */
const PASSES = ["--passes", "2"];

const gallery = readFileSync(join(REPOSITORY, "docs/gallery.md"), "utf8");
const shown = [...gallery.matchAll(/!\[([\w-]+)\]\(\S+ "([^"]*)"\)\]\(\.\.\/(\S+?\.ron)\)/g)];
assert.ok(shown.length > 40);
const scenes = shown.map(([, name, options, file]) => [name, options, join(REPOSITORY, file)]);
scenes.push(["a scene of compressed models and pictures", "", compressedScene()]);
const browsers = await Promise.all(BACK_ENDS.map((backEnd) => chromium(backEnd)));
after(() => Promise.all(browsers.map((browser) => browser.close())));

/** No shipped scene needs these decoders. */
function compressedScene() {
  const packed = join(REPOSITORY, "tests/it/assets/packed");
  const names = readdirSync(packed);
  const nodes = names.map((name, index) => {
    const look = name.endsWith(".glb") ? `model: "${name}"` : `shape: Box(), material: Unlit(texture: "${name}")`;
    return `(position: (${2.5 * (index % 3)}, ${2.5 * Math.floor(index / 3)}, 0), ${look})`;
  });
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(packed, name))]));
  return folder({ ...files, "scene.ron": `Scene(nodes: [${nodes}])` }).path("scene.ron");
}

for (const [name, options, scene] of scenes) {
  test(`${name} has the native numbers and picture`, async (context) => {
    const out = folder();
    const time = /\bbuffers:/.test(readFileSync(scene, "utf8"))
      ? BUFFER_SECONDS
      : Number(options.match(/--time (\S+)/)?.[1] ?? 0);
    const webgpuOut = FINE_GRAINED.includes(name) ? folder({}, SWIFTSHADER) : out;
    const size = `${SIZE.width}x${SIZE.height}`;
    const render = (/** @type {typeof out} */ into) =>
      into.run("render", scene, "--time", `${time}`, "--size", size, ...PASSES, "-o", "native.png");
    const [{ stdout }] = await Promise.all([
      out.run("inspect", scene, "--time", `${time}`),
      render(out),
      webgpuOut === out || render(webgpuOut),
      out.run("export", scene, "--no-ui", ...PASSES, "-o", "page.html"),
    ]);
    await Promise.all(
      browsers.map(async (browser, index) => {
        const page = await tab(browser);
        context.after(() => page.close());
        await open(page, out.url("page.html"));
        const numbers = await withPlayer(
          page,
          async (player, to) => (player.pause(), await player.seek(to), JSON.stringify(await player.inspect())),
          time,
        );
        const { mean, far } = difference(
          await screenshot(page),
          readPicture((BACK_ENDS[index] === "webgpu" ? webgpuOut : out).path("native.png")),
        );
        context.diagnostic(`${BACK_ENDS[index]}: ${mean.toFixed(2)} levels, ${(100 * far).toFixed(2)}% of pixels`);
        assert.deepEqual(
          [page.complaints, await page.$eval("pinwheel-player >>> pre", (it) => it.textContent)],
          [[], ""],
        );
        assert.ok(numbers === JSON.stringify(JSON.parse(stdout)), "`inspect` differs");
        const allowance = name === "reef" && BACK_ENDS[index] === "webgl" ? REEF_ALLOWANCE : 1;
        assert.ok(
          mean < allowance * MOST_MEAN_LEVELS && far < allowance * MOST_FAR_PIXELS,
          `the picture differs on ${BACK_ENDS[index]}`,
        );
      }),
    );
  });
}
