// What `export` writes and what it refuses.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { COUNTING, RED, box, counted } from "./projects.js";
import { BINARY, REPOSITORY, chromium, colorAt, eventually, folder, host, open, tab, withPlayer } from "./support.js";

const browser = await chromium("webgl");
after(() => browser.close());

/** Each file below a folder, with its content. @param {string} root */
function contents(root) {
  const names = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(root, name)).isFile(),
  );
  return new Map(names.toSorted().map((name) => [name, readFileSync(join(root, name), "latin1")]));
}

test("the windmill takes its script along, names no folder of this machine, and downloads at most 3.5 MB", async () => {
  const out = folder();
  const { stdout } = await out.run("export", join(REPOSITORY, "scenes/windmill.ron"), "-o", "page.html");
  assert.deepEqual(
    stdout.trim().split("\n"),
    ["scenes/windmill.ron", "scripts/windmill.rhai"].map((name) => join(REPOSITORY, name)),
  );
  const page = readFileSync(out.path("page.html"), "utf8");
  assert.ok(gzipSync(page).length <= 3.5e6, `${gzipSync(page).length} bytes`);
  const embedded = [...page.matchAll(/data-path="([^"]*)">([^<]*)/g)].map(([, name, base64]) => ({
    name,
    bytes: Buffer.from(base64, "base64"),
  }));
  assert.deepEqual(
    embedded.map(({ name }) => name.replace(/-\w+\.bin/, "")),
    [
      "windmill/scenes/windmill.ron",
      "windmill/scripts/windmill.rhai",
      "windmill/scenes/windmill.ron.json",
      "pinwheel-core",
    ],
  );
  const module = readFileSync(join(REPOSITORY, "web/generated/pinwheel_bg.wasm"));
  for (const content of [page, module, ...embedded.map(({ bytes }) => bytes)]) {
    assert.ok(!content.includes(REPOSITORY) && !content.includes(`${homedir()}/.`));
  }
});

test("a file outside the project is refused, however it is reached, until the root is wider", async () => {
  const home = folder({
    "alice/secret.json": "[7]",
    "alice/game/unused.json": "[1]",
    "alice/game/.keys/a.json": "[2]",
  });
  symlinkSync("../secret.json", home.path("alice/game/link.json"));
  symlinkSync("..", home.path("alice/game/up"));
  /** @param {string} name @param {string[]} options */
  const exportWith = (name, ...options) => {
    home.write("alice/game/scene.ron", box(`data: {"table": "${name}"}, scripts: ["a.rhai"],`));
    home.write("alice/game/a.rhai", 'scene["counter"].position.x = data.table[0];');
    return home.run("export", "alice/game", "-o", "site/", ...options);
  };
  for (const name of ["../secret.json", "link.json", "up/secret.json"]) {
    await assert.rejects(exportWith(name), /outside the project[^]*alice\/game\/scene\.ron:4[^]*--root alice`/);
  }
  await assert.rejects(exportWith(home.path("alice/game/unused.json")), /absolute path/);
  await assert.rejects(exportWith(".keys/a.json"), /hidden file/);
  assert.deepEqual(readdirSync(home.root), ["alice"]);
  await exportWith("../secret.json", "--root", ".");
  const site = contents(home.path("site"));
  assert.ok(![...site].some(([name, content]) => /alice|unused/.test(name) || content.includes("alice")));
  const page = await tab(browser);
  await open(page, (await host(home.path("site"))).url);
  assert.deepEqual(counted(await withPlayer(page, (player) => player.inspect())), [7, 0, 0]);
  await page.close();
});

test("a file that holds the path of the home folder is refused, be it in a comment or a picture", async () => {
  const HOME = folder().root;
  const picture = readFileSync(join(REPOSITORY, "docs/images/gallery/windmill.jpg"));
  const scene = 'Scene(scripts: ["a.rhai"], nodes: [(shape: Box(), material: Unlit(texture: "a.jpg"))])';
  const project = folder(
    {
      "scene.ron": scene,
      "a.rhai": `\n// From ${HOME}/old.rhai`,
      "a.jpg": Buffer.concat([picture, Buffer.from(`${HOME}/a.blend`)]),
    },
    { HOME },
  );
  await assert.rejects(project.run("export", ".", "-o", "a.html"), /must not give away[^]*a\.jpg\n[^]*a\.rhai:2/);
  assert.ok(!readdirSync(project.root).includes("a.html"));
  project.write("a.jpg", picture);
  project.write("a.rhai", `// From ${HOME}-of-another/old.rhai`);
  await project.run("export", ".", "-o", "a.html");
});

test("a model's picture and a built-in shader from outside are refused too", async () => {
  const original = readFileSync(join(REPOSITORY, "shaders/builtin/mesh.wgsl"), "utf8");
  const home = folder({
    "private.jpg": readFileSync(join(REPOSITORY, "docs/images/gallery/windmill.jpg")),
    "game/a.obj": "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    "game/a.mtl": "newmtl m\nmap_Kd ../private.jpg\n",
    "game/scene.ron": box(),
    "shaders/builtin/mesh.wgsl": `// mine\n${original}`,
  });
  await assert.rejects(home.run("export", "game/a.obj", "-o", "a.html"), /private\.jpg` is outside the project/);
  await assert.rejects(home.run("export", "game", "-o", "a.html"), /mesh\.wgsl` is outside the project/);
  assert.equal(
    (await home.run("export", "game", "-o", "a.html", "--root", ".")).stdout,
    "shaders/builtin/mesh.wgsl\ngame/scene.ron\n",
  );
});

test("text from a scene stays text", async () => {
  const attack = `</script><!--<img src=x onerror='window.broken=1'>`;
  const name = `<img onerror="window.broken=1" src=x> 100%#é?.ron`;
  const fields = `markers: {"${attack}": 1}, params: {"pick": Choice(options: ["a", "${attack}"])}, // ${attack}\n`;
  const project = folder({ [name]: box(fields, `(name: "<img src=x onerror=alert(1)>")`) });
  await Promise.all(
    ["page.html", "site/"].map((out) =>
      project.run("export", `./${name}`, "--editor", "--set", `pick=${attack}`, "-o", out),
    ),
  );
  for (const url of [project.url("page.html"), (await host(project.path("site"))).url]) {
    const page = await tab(browser, { width: 1000, height: 400 });
    await open(page, url);
    assert.equal((await withPlayer(page, (player) => player.inspect())).params.pick, attack);
    await withPlayer(page, (player, file, text) => player.setFile(file, text), name, `Scene(${attack})`);
    assert.deepEqual(
      [await page.title(), await page.evaluate("window.broken"), await colorAt(page, 0.75)],
      [name.slice(0, -4), undefined, RED],
    );
    assert.equal((await page.$$("pinwheel-editor >>> img[src=x]")).length, 0);
    await page.close();
  }
});

test("a site is replaced whole or not at all, and nothing of the user's is lost", async () => {
  const project = folder({ ...COUNTING, "other.ron": box(), "bad.ron": "Scene(", "mine/index.html": "mine" });
  await assert.rejects(project.run("export", "other.ron", "-o", "mine"), /not a site that pinwheel wrote/);
  await assert.rejects(project.run("export", "other.ron", "-o", "."), /holds the scene's own files/);
  assert.deepEqual([...contents(project.path("mine"))], [["index.html", "mine"]]);
  project.write("site/.git/HEAD", "kept");
  const { ino } = statSync(project.path("site"));
  await project.run("export", "scene.ron", "-o", "site");
  const first = contents(project.path("site"));
  await assert.rejects(project.run("export", "bad.ron", "-o", "site"));
  assert.deepEqual(contents(project.path("site")), first);
  await project.run("export", "other.ron", "-o", "site");
  const names = [...contents(project.path("site")).keys()].filter((name) => !name.startsWith("pinwheel"));
  assert.deepEqual(names, [
    ".git/HEAD",
    ".nojekyll",
    ".pinwheel-site",
    "index.html",
    "other.jpg",
    "other/other.ron",
    "other/other.ron.json",
  ]);
  assert.equal(statSync(project.path("site")).ino, ino, "a shell in the folder would be left in a deleted one");
  project.write("site/other/other.ron", "// edited");
  await assert.rejects(project.run("export", "other.ron", "-o", "site"), /other\.ron` is not as pinwheel wrote it/);
  assert.deepEqual(
    readdirSync(project.root).filter((name) => name.startsWith(".")),
    [],
  );
});

test("the manual's commands and its page work as they are written", async () => {
  const [project, manual] = [folder(), readFileSync(join(REPOSITORY, "docs/web.md"), "utf8")];
  const blocks = (/** @type {string} */ language) =>
    manual
      .split(`\`\`\`${language}\n`)
      .slice(1)
      .map((rest) => rest.split("```")[0])
      .join("");
  const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  execFileSync("bash", ["-euc", blocks("sh")], { cwd: project.root, env, stdio: "pipe" });
  project.write("index.html", blocks("html"));
  const page = await tab(browser, { width: 320, height: 240 });
  await open(page, (await host(project.root)).url);
  await page.click("body > button");
  await eventually(async () => assert.equal((await withPlayer(page, (player) => player.inspect())).params.speed, 300));
  await page.close();
});
