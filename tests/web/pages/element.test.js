// The element's methods, on both back ends.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BLUE, COUNTING, GREEN, RED, box, counted } from "./projects.js";
import { BACK_ENDS, chromium, colorAt, eventually, folder, host, open, tab, withPlayer } from "./support.js";

const shader = (/** @type {string} */ body) => `fn shade(in: Fragment) -> vec4f { ${body} }`;
const project = folder({
  ...COUNTING,
  "shaded.ron": box().replace('Unlit(color: "red")', 'Shader(path: "a.wgsl")'),
  "a.wgsl": shader("return vec4f(0, 0, 1, 1);"),
});
await Promise.all([
  project.run("export", "scene.ron", "--no-ui", "-o", "page.html"),
  project.run("export", "scene.ron", "--no-ui", "-o", "site/"),
  project.run("export", "shaded.ron", "--no-ui", "-o", "shaded.html"),
]);
const site = await host(project.path("site"));

for (const backEnd of BACK_ENDS) {
  describe(backEnd, () => {
    /** @type {import("puppeteer-core").Browser} */
    let browser;
    before(async () => (browser = await chromium(backEnd)));
    after(() => browser.close());

    /** @param {import("node:test").TestContext} context */
    async function paused(context, url = project.url("page.html")) {
      const page = await tab(browser);
      context.after(() => page.close());
      await open(page, url);
      await withPlayer(page, (player) => (player.pause(), player.seek(2)));
      return page;
    }

    test("it draws with this back end, and fills the page", async (context) => {
      const page = await paused(context);
      assert.equal(
        await page.workers()[0].evaluate("navigator.gpu?.requestAdapter().then(Boolean) ?? false"),
        backEnd === "webgpu",
      );
      assert.deepEqual(
        await withPlayer(page, (player) => [
          player.offsetLeft,
          player.offsetTop,
          player.offsetWidth,
          player.offsetHeight,
        ]),
        [0, 0, 320, 180],
      );
      assert.deepEqual(await colorAt(page), RED);
      assert.deepEqual(page.complaints, []);
    });

    test("a parameter changes the picture and the numbers, as --set does", async (context) => {
      const page = await paused(context);
      await withPlayer(page, (player) => (player.setParam("speed", 3), player.setParam("lit", true)));
      assert.deepEqual(await colorAt(page), GREEN);
      const native = await project.run("inspect", "scene.ron", "--time", "2", "--set", "speed=3", "--set", "lit=true");
      assert.deepEqual(await withPlayer(page, (player) => player.inspect()), JSON.parse(native.stdout));
      await assert.rejects(
        withPlayer(page, (player) => player.setParam("sped", 1)),
        /did you mean `speed`/,
      );
      await assert.rejects(
        withPlayer(page, (player) => player.setParam("speed", 11)),
        /above the parameter's `max`/,
      );
      await withPlayer(page, (player) => player.setParam("lit", null));
      assert.deepEqual(await colorAt(page), RED);
      await withPlayer(page, (player, text) => player.setFile("scene.ron", text), box());
      assert.deepEqual(await withPlayer(page, (player) => player.problems()), { diagnostics: [] });
    });

    test("a file shows at once, and a bad one changes nothing and is reported as by check", async (context) => {
      const page = await paused(context);
      await withPlayer(
        page,
        (player, text) => player.setFile("scene.ron", text),
        COUNTING["scene.ron"].replace("red", "blue"),
      );
      assert.deepEqual(await colorAt(page), BLUE);
      const bad = COUNTING["scene.ron"].replace("Box", "Bx");
      await withPlayer(page, (player, text) => player.setFile("./scene.ron", text), bad);
      assert.deepEqual(await colorAt(page), BLUE);
      const native = await folder({ ...COUNTING, "scene.ron": bad })
        .run("check", "scene.ron", "--json")
        .catch((failure) => failure);
      assert.deepEqual(await withPlayer(page, (player) => player.problems()), JSON.parse(native.stdout));
    });

    test("a shader can be replaced, and one with a mistake leaves the last", async (context) => {
      const page = await paused(context, project.url("shaded.html"));
      // Browsers refuse a derivative in a branch unless they are told not to.
      const green = shader("if in.uv.x > -1.0 { return vec4f(0, 1 + abs(dpdx(in.uv.x)), 0, 1); } return vec4f(1);");
      for (const text of [green, shader("return 1;")]) {
        await withPlayer(page, (player, it) => player.setFile("a.wgsl", it), text);
        assert.deepEqual(await colorAt(page), GREEN);
      }
      assert.equal((await withPlayer(page, (player) => player.problems())).diagnostics[0].file, "a.wgsl");
    });

    test("playing moves the clock, and a save then keeps the state", async (context) => {
      const page = await paused(context);
      await withPlayer(page, (player) => player.play());
      await eventually(async () => assert.ok((await withPlayer(page, (player) => player.time)) > 2.2));
      await withPlayer(page, (player) =>
        player.setFile("count.rhai", 'fn tick(t, dt) { scene["counter"].position.x += 0.0; }'),
      );
      await withPlayer(page, (player) => player.pause());
      const state = await withPlayer(page, (player) => player.inspect());
      assert.ok(counted(state)[0] > 2.1, "a replay would give 0");
      await sleep(200);
      assert.equal(await withPlayer(page, (player) => player.time), state.time);
    });

    test("a site fetches a part only when a save needs it, and goes on where it was", async (context) => {
      site.requests.length = 0;
      const page = await paused(context, site.url);
      const pieces = () => site.requests.flatMap((path) => path.match(/^\/pinwheel-(\w+)-\w+\.bin$/)?.[1] ?? []);
      assert.deepEqual(pieces(), ["core"]);
      const falling = COUNTING["scene.ron"].replace("shape: Box(),", "shape: Box(), body: Dynamic(),");
      await withPlayer(
        page,
        (player, text) => (player.setParam("speed", 2), player.setFile("scene.ron", text)),
        falling,
      );
      const native = await folder({ ...COUNTING, "scene.ron": falling }).run(
        "inspect",
        "scene.ron",
        "--time",
        "2",
        "--set",
        "speed=2",
      );
      assert.deepEqual(await withPlayer(page, (player) => player.inspect()), JSON.parse(native.stdout));
      assert.deepEqual(pieces(), ["core", "physics"]);
    });

    test("a lost device is replaced", async (context) => {
      const page = await paused(context);
      await withPlayer(page, (player) => player.setParam("lit", true));
      const canvas = await page.$("pinwheel-player >>> canvas");
      await (await browser.target().createCDPSession()).send("Browser.crashGpuProcess");
      await page.waitForFunction((old) => !old?.isConnected, { polling: 50 }, canvas);
      await eventually(async () => assert.deepEqual(await colorAt(page), GREEN));
      await withPlayer(page, (player) => player.setParam("lit", false));
      assert.deepEqual([await colorAt(page), await withPlayer(page, (player) => player.time)], [RED, 2]);
    });
  });
}
