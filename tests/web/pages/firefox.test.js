// One pass through the player and its editor in a second browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { BLUE, box } from "./projects.js";
import {
  REPOSITORY,
  SIZE,
  colorAt,
  difference,
  eventually,
  firefox,
  folder,
  open,
  readPicture,
  screenshot,
  tab,
  withPlayer,
} from "./support.js";

test("Firefox plays the windmill from the disk as the commands do, and edits a scene", async (context) => {
  const [project, scene] = [folder({ "scene.ron": box() }), join(REPOSITORY, "scenes/windmill.ron")];
  const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => display.kill());
  const browser = await firefox(`:${String((await once(display.stdout, "data"))[0]).trim()}`);
  try {
    const [{ stdout }] = await Promise.all([
      project.run("inspect", scene, "--time", "1.25"),
      project.run("render", scene, "--time", "1.25", "--size", `${SIZE.width}x${SIZE.height}`, "-o", "native.png"),
      project.run("export", scene, "--no-ui", "-o", "mill.html"),
      project.run("export", "scene.ron", "--editor", "-o", "editor.html"),
    ]);
    const page = await tab(browser);
    await open(page, project.url("mill.html"));
    assert.deepEqual(
      await withPlayer(page, (player) => (player.pause(), player.seek(1.25), player.inspect())),
      JSON.parse(stdout),
    );
    const { mean } = await eventually(async () => {
      const found = difference(await screenshot(page), readPicture(project.path("native.png")));
      return (assert.ok(found.mean < 1.5, `${found.mean} levels`), found);
    });
    context.diagnostic(`${mean.toFixed(2)} levels`);

    await page.setViewport({ width: 1000, height: 400 });
    await open(page, project.url("editor.html"));
    await page.locator(".cm-content").click();
    await page.keyboard.down("Control");
    await page.keyboard.press("a");
    await page.keyboard.up("Control");
    await page.keyboard.type('Scene(background: "blue")');
    await eventually(async () => assert.deepEqual(await colorAt(page, 0.75), BLUE));
  } finally {
    await browser.close();
  }
});
