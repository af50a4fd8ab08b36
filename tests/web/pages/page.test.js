// The player as a part of someone's page: sharing it, resting, and never freezing it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BLUE, COUNTING, GREEN, RED, box, counted } from "./projects.js";
import { chromium, colorAt, eventually, folder, host, open, tab, withPlayer } from "./support.js";

const SCRIPT =
  '<!doctype html><link rel="icon" href="data:,"><script type="module" src="pinwheel.js"></script><body style="margin: 0">';
const PLAYER = '<pinwheel-player src="count/count.ron" autoplay></pinwheel-player>';
const project = folder({ ...COUNTING, "count.ron": COUNTING["scene.ron"] });
await Promise.all(["site/", "page.html"].map((output) => project.run("export", "count.ron", "--no-ui", "-o", output)));
const site = await host(project.path("site"));
const browser = await chromium("webgl");
after(() => browser.close());

/** With a cache of its own. @param {import("node:test").TestContext} context */
async function freshTab(context) {
  const profile = await browser.createBrowserContext();
  context.after(() => profile.close());
  site.requests.length = 0;
  return tab(profile);
}

const timeOf = (/** @type {import("puppeteer-core").Page} */ page) => withPlayer(page, (player) => player.time);

test("ten players share one download, and each has its own state", async (context) => {
  project.write("site/ten.html", SCRIPT + PLAYER.repeat(10));
  const page = await freshTab(context);
  await open(page, `${site.url}ten.html`);
  const states = await page.$$eval("pinwheel-player", (players) =>
    Promise.all(
      players.map(
        async (/** @type {any} */ it, index) => (await it.ready, it.pause(), await it.seek(index), it.inspect()),
      ),
    ),
  );
  states.forEach((state, index) => assert.ok(Math.abs(counted(state)[0] - index) < 0.02));
  assert.equal(site.requests.filter((path) => path.endsWith(".bin")).length, 1);
  await page.evaluate(() => scrollTo(0, 1e6));
  await eventually(async () => assert.deepEqual(await colorAt(page), RED));
  assert.deepEqual(page.complaints, []);
});

test("it rests off screen and in a hidden tab, and goes on from there", async (context) => {
  project.write("site/long.html", `${SCRIPT + PLAYER}<div style="height: 2000px"></div>`);
  const page = await freshTab(context);
  await open(page, `${site.url}long.html`);
  const scroll = (/** @type {number} */ y) => () => page.evaluate((to) => scrollTo(0, to), y);
  for (const [leave, comeBack] of [
    [scroll(1000), scroll(0)],
    [() => page.browserContext().newPage(), () => page.bringToFront()],
  ]) {
    await leave();
    const rested = await eventually(async () => {
      const before = await timeOf(page);
      await sleep(500);
      assert.equal(await timeOf(page), before);
      return before;
    });
    await comeBack();
    await eventually(async () => assert.ok((await timeOf(page)) > rested));
  }
});

test("with reduced motion it starts paused", async (context) => {
  const page = await freshTab(context);
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
  await open(page, site.url);
  await sleep(300);
  assert.deepEqual(await withPlayer(page, (player) => [player.paused, player.time]), [true, 0]);
});

test("the poster and progress show before the player has come", async (context) => {
  const page = await freshTab(context);
  const held = new Promise((resolve) => context.after(() => ((site.before = () => {}), resolve(undefined))));
  site.before = (path) => path.endsWith(".bin") && held;
  await page.goto(site.url);
  await eventually(async () => assert.ok((await colorAt(page))[0] > 240));
  assert.ok(await page.$eval("pinwheel-player >>> progress", (it) => it.checkVisibility()));
});

test("with no WebGL2 it says so over the poster", async (context) => {
  const plain = await chromium("none");
  context.after(() => plain.close());
  const page = await tab(plain, { width: 640, height: 640 });
  await assert.rejects(open(page, project.url("page.html")), /WebGL2/);
  assert.match(
    await page.$eval("pinwheel-player >>> [role=alert]", (it) => (it.checkVisibility() && it.textContent) || ""),
    /WebGL2/,
  );
  assert.ok((await colorAt(page, 0.5, 0.4))[0] > 240);
});

test("it plays in a sandboxed iframe", async (context) => {
  project.write(
    "outer.html",
    '<body style="margin: 0"><iframe src="page.html" sandbox="allow-scripts" style="border: 0; width: 320px; height: 180px"></iframe>',
  );
  const page = await freshTab(context);
  await page.goto(`${(await host(project.root)).url}outer.html`);
  await withPlayer(page.frames()[1], (player, text) => player.setFile("count.ron", text), box().replace("red", "blue"));
  await eventually(async () => assert.deepEqual(await colorAt(page), BLUE));
});

test("a single file plays with no address of its own", async (context) => {
  const page = await freshTab(context);
  await page.setContent(readFileSync(project.path("page.html"), "utf8"));
  await withPlayer(page, (player) => player.setParam("lit", true));
  await eventually(async () => assert.deepEqual(await colorAt(page), GREEN));
});

test("files that were put beside the player by hand are fetched as they are named", async (context) => {
  project.write("site/mine/scènes/a b#.ron", COUNTING["scene.ron"].replace("count.rhai", "../count.rhai"));
  project.write("site/mine/count.rhai", COUNTING["count.rhai"]);
  project.write(
    "site/own.html",
    `<meta charset="utf-8">${SCRIPT}<pinwheel-player src="mine/scènes/a b%23.ron" params="speed=2"></pinwheel-player>`,
  );
  const page = await freshTab(context);
  await open(page, `${site.url}own.html`);
  const state = await withPlayer(page, (player) => (player.seek(1), player.inspect()));
  assert.ok(Math.abs(counted(state)[0] - 2) < 0.04);
  assert.ok(site.requests.length < 10, site.requests.join());
});

test("the page answers during an endless loop and a long replay, and a later seek overtakes that", async (context) => {
  const page = await freshTab(context);
  await open(page, site.url);
  const isFirst = (/** @type {string} */ script) =>
    withPlayer(
      page,
      async (player, text) => {
        const work = player.pause().then(() => (player.setFile("count.rhai", text), player.seek(100_000)));
        return Promise.race([
          work.then(() => "the work"),
          new Promise((resolve) => setTimeout(resolve, 300, "the page")),
        ]);
      },
      script,
    );
  assert.equal(await isFirst("fn tick(t, dt) { let sum = 0; for i in 0..100000 { sum += i; } }"), "the page");
  assert.equal(await withPlayer(page, async (player) => (await player.seek(0.5), player.time)), 0.5);
  await withPlayer(page, (player) => player.setFile("count.rhai", "fn tick(t, dt) { loop {} }"));
  assert.match((await withPlayer(page, (player) => player.problems())).diagnostics[0].message, /steps/);
  assert.deepEqual(await colorAt(page), RED);
});

test("a save that the page cannot play changes nothing, and says why", async (context) => {
  const page = await freshTab(context);
  await open(page, project.url("page.html"));
  const falling = box().replace("shape: Box(),", "shape: Box(), body: Dynamic(),").replace("red", "blue");
  await withPlayer(page, (player, text) => player.setFile("count.ron", text), falling);
  assert.match((await withPlayer(page, (player) => player.problems())).diagnostics[0].message, /physics.*--editor/);
  assert.deepEqual(await colorAt(page), RED);
  await withPlayer(page, (player, text) => player.setFile("count.ron", text), box().replace("red", "blue"));
  assert.deepEqual(
    [await colorAt(page), await withPlayer(page, (player) => player.problems())],
    [BLUE, { diagnostics: [] }],
  );
});

test("of several saves, only the one that the page cannot play is left out", async (context) => {
  const page = await freshTab(context);
  await open(page, project.url("page.html"));
  const falling = COUNTING["scene.ron"].replace("shape: Box(),", "shape: Box(), body: Dynamic(),");
  const script = 'scene["box"].material.color = "blue";';
  await withPlayer(
    page,
    (player, ...texts) => Promise.all([player.setFile("count.ron", texts[0]), player.setFile("count.rhai", texts[1])]),
    falling,
    script,
  );
  assert.deepEqual(
    [await colorAt(page), (await withPlayer(page, (player) => player.problems())).diagnostics[0].file],
    [BLUE, "count.ron"],
  );
});

test("deep nodes and the deepest calls give the native numbers", async (context) => {
  const files = {
    "count.ron": box(
      'scripts: ["count.rhai"],',
      `${"(position: (1, 0, 0), children: [".repeat(250)}${"])".repeat(250)}`,
    ),
    "count.rhai": 'fn down(n) { if n == 0 { 0 } else { 1 + down(n - 1) } }\nscene["counter"].position.x = down(490);',
  };
  const page = await freshTab(context);
  await open(page, site.url);
  const state = await withPlayer(
    page,
    (player, all) => {
      Object.entries(all).forEach(([name, text]) => player.setFile(name, text));
      return (player.pause(), player.seek(0), player.inspect());
    },
    files,
  );
  assert.deepEqual(state, JSON.parse((await folder(files).run("inspect", "count.ron")).stdout));
  await withPlayer(page, (player) => player.setFile("count.rhai", "\nfn down(n) { 1 + down(n) }\ndown(1);"));
  const [{ line, message }] = (await withPlayer(page, (player) => player.problems())).diagnostics;
  assert.deepEqual([line, message.endsWith("recursion is 500")], [2, true]);
});
