// `pinwheel serve`, with a browser and with plain requests to the server that each test starts.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { test } from "node:test";
import { BLUE, COUNTING, RED, counted } from "./projects.js";
import { BINARY, chromium, colorAt, eventually, folder, open, tab, withPlayer } from "./support.js";

/** @param {import("node:test").TestContext} context @param {string[]} options */
async function serve(context, ...options) {
  const project = folder({
    "garden/secret.json": "[1]",
    ...Object.fromEntries(Object.entries(COUNTING).map(([name, text]) => [`garden/${name}`, text])),
  });
  const server = spawn(BINARY, ["serve", "garden", "--port", "0", ...options], {
    cwd: project.root,
    stdio: ["ignore", "pipe", "pipe"],
  });
  context.after(() => server.kill());
  const served = { project, url: "", log: "" };
  server.stderr.on("data", (text) => (served.log += text));
  served.url = String((await once(server.stdout, "data"))[0]).trim();
  return served;
}

test("each save reaches the page with its state kept, and a mistake is shown and changes nothing", async (context) => {
  const served = await serve(context);
  const { project, url } = served;
  const browser = await chromium("webgl");
  context.after(() => browser.close());
  const page = await tab(browser, { width: 640, height: 360 });
  await open(page, url);
  assert.deepEqual(await colorAt(page), RED);
  await withPlayer(page, (player) => player.seek(3));
  // The new script is named before it exists, and adds nothing to the counter.
  project.write("garden/scene.ron", COUNTING["scene.ron"].replace("count.rhai", "new.rhai"));
  await eventually(async () => assert.match(served.log, /there is no file `new\.rhai`/));
  project.write("garden/scene.ron", COUNTING["scene.ron"]);
  project.write("garden/paint.rhai", 'fn color() { "blue" }');
  project.write(
    "garden/count.rhai",
    'import "paint" as paint;\nfn tick(t, dt) { scene["counter"].position.x += 0.0; scene["box"].material.color = paint::color(); }',
  );
  await eventually(async () => assert.deepEqual(await colorAt(page), BLUE));
  assert.ok(counted(await withPlayer(page, (player) => player.inspect()))[0] >= 3);
  project.write("garden/paint.rhai", "fn color( {");
  await eventually(async () =>
    assert.match(await page.$eval("pinwheel-player >>> pre", (it) => it.textContent), /paint\.rhai:1/),
  );
  assert.deepEqual(await colorAt(page), BLUE);
  assert.deepEqual(readdirSync(project.path("garden")), ["count.rhai", "paint.rhai", "scene.ron", "secret.json"]);
});

test("it listens on loopback, answers only its own page, and serves only the scene's files", async (context) => {
  const { hostname, port } = new URL((await serve(context)).url);
  assert.equal(hostname, "127.0.0.1");
  /** @param {string} path @param {Record<string, string>} headers */
  const status = async (path, headers = {}, method = "GET") => {
    const [response] = await once(request({ hostname, port, path, headers, method }).end(), "response");
    return (response.destroy(), response.statusCode);
  };
  const script = "/garden/count.rhai";
  assert.deepEqual(
    await Promise.all([
      status(script),
      status(script, { Host: "localhost:9", Origin: "http://localhost:9" }),
      status("/saves"),
    ]),
    [200, 200, 200],
  );
  for (const headers of /** @type {Record<string, string>[]} */ ([
    { Host: "other.invalid" },
    { Host: "localhost.other.invalid" },
    { Origin: "http://other.invalid" },
    { Origin: "null" },
  ])) {
    assert.deepEqual(await Promise.all(["/", script, "/saves"].map((path) => status(path, headers))), [403, 403, 403]);
  }
  for (const path of [
    "/garden/secret.json",
    "/secret.json",
    "/garden/../garden/secret.json",
    "/garden/%2e%2e/garden/count.rhai",
    "/garden/",
  ]) {
    assert.equal(await status(path), 404, path);
  }
  assert.equal(await status(script, {}, "PUT"), 405);
});

test("`--host` picks the address", async (context) => {
  const { url } = await serve(context, "--host", "127.0.0.2");
  assert.equal(new URL(url).hostname, "127.0.0.2");
  assert.equal(await (await fetch(`${url}garden/count.rhai`)).text(), COUNTING["count.rhai"]);
});
