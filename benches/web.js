// node benches/web.js [--api gl|swiftshader|webgpu] [--rounds N] [start|farm|swarm|typing]...
// Times pages against three.js in the same Chromium, from the pixels of a private Xvfb. benches/README.md has the method.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { chromium, folder, host } from "../tests/web/pages/support.js";

const [WIDTH, HEIGHT] = [1280, 720];
const TOWER = {
  x: 640,
  y: 580,
  colours: [
    [0xcf, 0x9d, 0x44],
    [0x36, 0x60, 0xd6],
  ],
  texts: ["d9a441", "3060e0"],
};
/** Rows that differ in every frame. @type {Record<string, number[]>} */
const ROWS = { farm: [230, 300, 420, 500], swarm: [250, 400, 550] };
const FRAME_SECONDS = 12;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { api: { type: "string", default: "gl" }, rounds: { type: "string", default: "3" } },
});
const api = /** @type {"gl" | "swiftshader" | "webgpu"} */ (options.api);
const work = folder();
const median = (/** @type {number[]} */ times) => times.toSorted((one, other) => one - other)[times.length >> 1];

/** @param {string} program @param {string[]} args @returns {Promise<string>} its first output */
async function start(program, ...args) {
  const child = spawn(program, args, { cwd: work.root, stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => child.kill());
  return String((await once(child.stdout, "data"))[0]).trim();
}

// The editor gives half of its page to the picture, so the screen has room for two.
const display = await start(
  "Xvfb",
  "-displayfd",
  "1",
  "-nolisten",
  "tcp",
  "-screen",
  "0",
  `${2 * WIDTH}x${HEIGHT}x24`,
  "-fbdir",
  work.root,
);
const screen = openSync(work.path("Xvfb_screen0"), "r");
const header = readFileSync(work.path("Xvfb_screen0"));
const pixelsStart = header.readUInt32BE(0) + 12 * header.readUInt32BE(76);

/** @param {number} x @param {number} y @param {number} count */
function pixels(x, y, count) {
  const bytes = Buffer.alloc(4 * count);
  readSync(screen, bytes, 0, bytes.length, pixelsStart + 4 * (y * 2 * WIDTH + x));
  return bytes;
}

/** The milliseconds from `act` until the tower has a colour. @param {() => unknown} act @param {number[]} colour */
async function untilTower(act, colour, left = 0) {
  const [began, acted] = [performance.now(), act()];
  while (!colour.every((level, channel) => Math.abs(pixels(left + TOWER.x, TOWER.y, 1)[2 - channel] - level) < 20)) {
    if (performance.now() > began + 60_000) throw new Error("the tower never had that colour");
    await sleep(1);
  }
  const time = performance.now() - began;
  return (await acted, time);
}

/** The mean milliseconds between changes of the screen. @param {number[]} rows */
async function frameTime(rows) {
  const changes = [];
  for (
    let last = Buffer.of(), end = performance.now() + 1000 * FRAME_SECONDS;
    performance.now() < end;
    await sleep(8)
  ) {
    const now = Buffer.concat(rows.map((y) => pixels(0, y, WIDTH)));
    // A frame may be caught half copied.
    if (!now.equals(last) && performance.now() > (changes.at(-1) ?? 0) + 12) changes.push(performance.now());
    last = now;
  }
  const steady = changes.slice(2);
  return ((steady.at(-1) ?? NaN) - steady[0]) / (steady.length - 1);
}

cpSync(join(import.meta.dirname, "peers"), work.root, {
  recursive: true,
  filter: (path) => !/bevy|godot|node_modules/.test(path),
});
execFileSync("npm", ["install", "--silent", "--no-audit", "--no-fund"], { cwd: work.path("three") });
execFileSync("npx", ["vite", "build", "--base", "./", "--logLevel", "error"], { cwd: work.path("three") });
const vite = `http://127.0.0.1:${JSON.parse(await start("node", "three/launch.js", "--serve")).port}/`;
for (const [name, scene, ...more] of [
  ["one", "one"],
  ["farm", "farm"],
  ["swarm", "swarm"],
  ["editor", "one", "--editor"],
]) {
  await work.run("export", `pinwheel/${scene}.ron`, "--no-ui", "--samples", "1", "-o", `${name}/`, ...more);
  // The poster is no frame.
  const index = work.path(`${name}/index.html`);
  writeFileSync(index, readFileSync(index, "utf8").replace(/ poster="[^"]*"/, ""));
}
const { url } = await host(work.root);
const browser = await chromium(api === "swiftshader" ? "webgl" : api, `:${display}`, [
  `--window-size=${2 * WIDTH},${HEIGHT}`,
  "--kiosk",
  "--test-type",
]);
const [page] = await browser.pages();
await page.setViewport({ width: WIDTH, height: HEIGHT });
const leave = async () => (await page.goto("about:blank"), sleep(1000));

/** With the files and the browser's shaders cached by two earlier loads. @param {string} address */
async function startTime(address) {
  const times = [];
  for (let load = 0; load < 7; load++)
    times.push((await leave(), await untilTower(() => page.goto(address), TOWER.colours[0])));
  return median(times.slice(2));
}

/** @param {string} address @param {string} name */
const frames = async (address, name) => (await page.goto(address), await sleep(6000), frameTime(ROWS[name]));

/** @param {(text: string) => unknown} write @param {() => unknown} prepare */
async function editTime(write, prepare = () => {}, left = 0) {
  const times = [];
  for (let edit = 1; edit <= 12; edit++) {
    await Promise.all([prepare(), sleep(600 + 7 * edit)]);
    times.push(await untilTower(() => write(TOWER.texts[edit % 2]), TOWER.colours[edit % 2], left));
  }
  return median(times.slice(2));
}

async function typing() {
  await page.setViewport({ width: 2 * WIDTH, height: HEIGHT });
  await untilTower(() => page.goto(`${url}editor/`), TOWER.colours[0], WIDTH);
  await page.locator("button[title='mill.ron']").click();
  for (const key of /** @type {const} */ (["ArrowDown", "ArrowDown", "Home"])) await page.keyboard.press(key);
  for (let left = '"tower": Phong(color: "#d9a441'.length; left > 0; left--) await page.keyboard.press("ArrowRight");
  const select = async () => {
    await page.keyboard.down("Shift");
    for (let digit = 0; digit < 6; digit++) await page.keyboard.press("ArrowLeft");
    await page.keyboard.up("Shift");
  };
  const ours = await editTime((text) => page.keyboard.sendCharacter(text), select, WIDTH);
  await page.setViewport({ width: WIDTH, height: HEIGHT });
  await untilTower(() => page.goto(vite), TOWER.colours[0]);
  const colours = readFileSync(work.path("three/src/colours.json"), "utf8");
  return [ours, await editTime((text) => work.write("three/src/colours.json", colours.replace(TOWER.texts[0], text)))];
}

/** pinwheel's time, and then each of three.js's. @param {string} name */
async function measure(name) {
  const three = `${url}three/dist/?workload=`;
  if (name === "start") return [await startTime(`${url}one/`), await startTime(`${three}one`)];
  if (name === "typing") return typing();
  return [
    await frames(`${url}${name}/`, name),
    await frames(three + name, name),
    await frames(`${three + name}&instanced`, name),
  ];
}

for (const name of positionals.length ? positionals : ["start", "farm", "swarm", "typing"]) {
  /** @type {number[][]} */
  const rounds = [];
  while (rounds.length < Number(options.rounds)) {
    await leave();
    rounds.push(await measure(name));
  }
  const [ours, ...theirs] = rounds[0].map((_, side) => median(rounds.map((round) => round[side])));
  const best = Math.min(...theirs);
  console.log(
    `${api} ${name}: pinwheel ${ours.toFixed(0)} ms, three.js ${best.toFixed(0)} ms, ${(best / ours).toFixed(2)}x`,
  );
}
await browser.close();
process.exit();
