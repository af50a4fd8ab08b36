// The controls and the picture, by real clicks, touches and keys.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { BLACK, COUNTING, GREEN, RED, box, counted, tone } from "./projects.js";
import { chromium, colorAt, eventually, folder, host, open, tab, withPlayer } from "./support.js";

const PHONE = { width: 360, height: 640, hasTouch: true, isMobile: true };
/** The green side of the box shows only once the view has turned. */
const SIDED = '(shape: Box(size: (0.2, 0.8, 0.8)), position: (-0.45, 0, 0), material: Unlit(color: "lime"))';
const project = folder({
  ...COUNTING,
  "tone.wav": tone(440),
  "lesson.ron": COUNTING["scene.ron"].replace(
    "duration: 10,",
    'duration: 10, markers: {"<b>middle</b>": 5}, audio: [(file: "tone.wav", looped: true)],',
  ),
  "sided.ron": box("", SIDED),
  "game.ron": box('scripts: ["game.rhai"],'),
  "game.rhai": `fn tick(t, dt) {
    if input.pressed("left") { scene["counter"].position.x += 1.0; }
    if input.clicked == scene["box"] { scene["counter"].position.y += 1.0; }
}`,
});
await Promise.all(
  [
    ["lesson.ron", "lesson.html"],
    ["sided.ron", "site/"],
    ["game.ron", "game.html"],
  ].map(([scene, out]) => project.run("export", scene, "-o", out)),
);
const site = await host(project.path("site"));
const browser = await chromium("webgl");
after(() => browser.close());

/** @param {import("node:test").TestContext} context @param {string} url @param {import("puppeteer-core").Viewport} viewport */
async function opened(context, url, viewport = { width: 640, height: 360 }) {
  const page = await tab(browser, viewport);
  context.after(() => page.close());
  await open(page, url);
  return page;
}

/** As a screen reader finds it. @param {import("puppeteer-core").Page} page @param {string} name */
const named = async (page, name) => (await page.waitForSelector(`::-p-aria(${name})`)) ?? assert.fail(name);
/** @param {import("puppeteer-core").Page} page @param {(player: any) => unknown} read @param {unknown} expected */
const becomes = (page, read, expected) =>
  eventually(async () => assert.deepEqual(await withPlayer(page, read), expected));

test("the mouse pauses, scrubs, picks a chapter, sets a parameter and goes fullscreen", async (context) => {
  const page = await opened(context, project.url("lesson.html"));
  await (await named(page, "Pause")).click();
  await becomes(page, (player) => player.paused, true);
  await (await named(page, "Time")).click();
  await becomes(page, (player) => Math.round(player.time), 5);
  await (await named(page, "Chapter")).select("0");
  await becomes(page, (player) => player.time, 0);
  assert.equal(await page.$eval("pinwheel-player >>> option[value='5']", (it) => it.textContent), "<b>middle</b>");
  await (await named(page, "Parameters")).click();
  await (await named(page, "lit")).click();
  await eventually(async () => assert.deepEqual(await colorAt(page, 0.48, 0.42), GREEN));
  await (await named(page, "Fullscreen")).click();
  await becomes(page, (player) => document.fullscreenElement === player, true);
});

test("the keyboard reaches the picture and every control", async (context) => {
  const page = await opened(context, project.url("lesson.html"));
  const reached = [];
  for (let count = 0; count < 7; count++) {
    await page.keyboard.press("Tab");
    reached.push(
      await withPlayer(page, (player) =>
        player.shadowRoot.activeElement?.ariaLabel.replace("Turn the sound on", "Mute"),
      ),
    );
    if (count === 0) {
      await page.keyboard.press("Space");
      await becomes(page, (player) => player.paused, true);
    } else if (count === 2) {
      await page.keyboard.press("End");
      await becomes(page, (player) => player.time, 10);
    }
  }
  assert.deepEqual(reached, ["lesson", "Play", "Time", "Chapter", "Parameters", "Mute", "Fullscreen"]);
});

test("a lesson stops at its end, and then plays from the start", async (context) => {
  const page = await opened(context, project.url("lesson.html"));
  await withPlayer(page, (player) => player.seek(9.8));
  await becomes(page, (player) => [player.paused, player.time], [true, 10]);
  assert.ok((await withPlayer(page, async (player) => (await player.play(), player.time))) < 5);
});

test("the sound is the file's tone with no gaps, and can be muted", async (context) => {
  const page = await tab(browser);
  context.after(() => page.close());
  await page.evaluateOnNewDocument(() => {
    const connect = AudioNode.prototype.connect;
    Reflect.set(
      AudioNode.prototype,
      "connect",
      /** @this {AudioNode} @param {AudioNode} to */ function (to) {
        if (to === this.context.destination)
          Reflect.set(
            window,
            "ear",
            Reflect.apply(connect, this, [new AnalyserNode(this.context, { fftSize: 16_384 })]),
          );
        return Reflect.apply(connect, this, [to]);
      },
    );
  });
  const heard = () =>
    page.evaluate(() => {
      const samples = new Float32Array(16_384);
      Reflect.get(window, "ear").getFloatTimeDomainData(samples);
      const rises = samples.filter((sample, index) => sample >= 0 && samples[index - 1] < 0).length;
      return { hertz: (rises * 48_000) / samples.length, level: Math.hypot(...samples) / Math.sqrt(samples.length) };
    });
  await open(page, project.url("lesson.html"));
  await page.mouse.click(160, 60);
  await eventually(async () => {
    const { hertz, level } = await heard();
    assert.ok(Math.abs(hertz - 440) < 4 && Math.abs(level - 0.5 * Math.SQRT1_2) < 0.003, `${hertz} Hz at ${level}`);
  });
  await (await named(page, "Mute")).click();
  await eventually(async () => assert.ok((await heard()).level < 1e-4));
});

test("a drag turns the view, the wheel zooms, and a button resets both", async (context) => {
  const page = await opened(context, site.url);
  await page.mouse.move(200, 180);
  await page.mouse.down();
  await page.mouse.move(460, 180, { steps: 4 });
  await page.mouse.up();
  await eventually(async () => assert.deepEqual(await colorAt(page), GREEN));
  assert.deepEqual(await colorAt(page, 0.5, 0.2), BLACK);
  for (let notch = 0; notch < 8; notch++) await page.mouse.wheel({ deltaY: -100 });
  await eventually(async () => assert.notDeepEqual(await colorAt(page, 0.5, 0.2), BLACK));
  await (await named(page, "Reset the view")).click();
  await eventually(async () => assert.deepEqual([await colorAt(page), await colorAt(page, 0.5, 0.2)], [RED, BLACK]));
});

test("in a long page a sideways swipe turns the view, and an upright one or the wheel scrolls", async (context) => {
  const head =
    '<!doctype html><meta name="viewport" content="width=device-width"><script type="module" src="pinwheel.js"></script>';
  project.write(
    "site/long.html",
    `${head}<body style="margin: 0; height: 3000px"><pinwheel-player src="sided/sided.ron" style="height: 640px; width: 100%"></pinwheel-player>`,
  );
  const page = await opened(context, `${site.url}long.html`, PHONE);
  /** @param {number[]} from @param {number[]} by */
  async function swipe([x, y], [right, down]) {
    await page.touchscreen.touchStart(x, y);
    for (const share of [0.2, 0.4, 0.6, 0.8, 1]) await page.touchscreen.touchMove(x + share * right, y + share * down);
    await page.touchscreen.touchEnd();
  }
  await swipe([40, 320], [260, 0]);
  await eventually(async () => assert.deepEqual(await colorAt(page), GREEN));
  assert.equal(await page.evaluate(() => scrollY), 0);
  await page.mouse.move(180, 320);
  await page.mouse.wheel({ deltaY: 50 });
  await becomes(page, () => scrollY, 50);
  await swipe([180, 500], [0, -200]);
  await becomes(page, () => scrollY > 150, true);
});

test("two fingers that spread zoom in", async (context) => {
  const page = await opened(context, site.url, PHONE);
  assert.deepEqual(await colorAt(page, 0.5, 0.25), BLACK);
  const fingers = [await page.touchscreen.touchStart(160, 320), await page.touchscreen.touchStart(200, 320)];
  for (const reach of [30, 40, 50, 60]) {
    await fingers[0].move(180 - reach, 320);
    await fingers[1].move(180 + reach, 320);
  }
  for (const finger of fingers) await finger.end();
  await eventually(async () => assert.deepEqual(await colorAt(page, 0.5, 0.25), RED));
});

test("a scene with markers stops at its duration, and with `loop` starts again", async (context) => {
  const page = await opened(context, project.url("lesson.html"));
  const playToTheEnd = () => withPlayer(page, async (it) => (it.pause(), await it.seek(9.8), it.play()));
  await playToTheEnd();
  await becomes(page, (player) => [player.paused, player.time], [true, 10]);
  await withPlayer(page, (player) => player.toggleAttribute("loop"));
  await playToTheEnd();
  await becomes(page, (player) => !player.paused && player.time < 9, true);
});

test("on a phone every control is on the screen, large enough, and answers a tap", async (context) => {
  const page = await opened(context, project.url("lesson.html"), PHONE);
  await (await named(page, "Parameters")).tap();
  await (await named(page, "lit")).tap();
  await eventually(async () => assert.deepEqual(await colorAt(page), GREEN));
  const boxes = await page.$$eval("pinwheel-player >>> :is(button, input, select)", (all) =>
    all.filter((it) => it.checkVisibility()).map((it) => it.getBoundingClientRect().toJSON()),
  );
  assert.ok(boxes.length >= 10);
  for (const { left, right, bottom, width, height } of boxes)
    assert.ok(left >= 0 && right <= PHONE.width && bottom <= PHONE.height && width >= 22 && height >= 16);
});

test("scripts get keys and clicks, and a seek repeats them", async (context) => {
  const page = await opened(context, project.url("game.html"));
  await page.mouse.click(320, 180);
  await page.keyboard.press("ArrowLeft");
  await eventually(async () =>
    assert.deepEqual(counted(await withPlayer(page, (player) => player.inspect())), [1, 1, 0]),
  );
  const replayed = await withPlayer(page, async (player) => {
    await player.pause();
    const end = player.time;
    return (await player.seek(0), await player.seek(end), player.inspect());
  });
  assert.deepEqual(counted(replayed), [1, 1, 0]);
});
