// The editor, by real typing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { unzipSync } from "fflate";
import { BLUE, COUNTING, RED, counted } from "./projects.js";
import { chromium, colorAt, eventually, folder, host, open, tab, withPlayer } from "./support.js";

const project = folder({
  "scenes/count.ron": COUNTING["scene.ron"].replace("count.rhai", "../scripts/count.rhai"),
  "scripts/count.rhai": COUNTING["count.rhai"],
});
await Promise.all(
  ["site/", "page.html"].map((output) => project.run("export", "scenes/count.ron", "--editor", "-o", output)),
);
const site = await host(project.path("site"));
const browser = await chromium("webgl");
after(() => browser.close());

/** @typedef {Awaited<ReturnType<typeof tab>>} Tab */

/** With a storage of its own. @param {import("node:test").TestContext} context */
async function editor(context, url = site.url, downloadPath = folder().root) {
  const profile = await browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath } });
  context.after(() => profile.close());
  const page = await tab(profile, { width: 1000, height: 400 });
  await open(page, url);
  await page.waitForSelector(".cm-line");
  // Several at once would take the processor from each other.
  await withPlayer(page, (player) => player.pause());
  return page;
}

/** Selects a word with a double click, and types over it. @param {Tab} page @param {string} word @param {string} text */
async function typeOver(page, word, text) {
  const [x, y] = await page.$eval(
    ".cm-content",
    (content, wanted) => {
      const [walker, range] = [document.createTreeWalker(content, NodeFilter.SHOW_TEXT), new Range()];
      while (walker.nextNode() && !walker.currentNode.textContent?.includes(wanted));
      range.setStart(walker.currentNode, (walker.currentNode.textContent ?? "").indexOf(wanted) + 1);
      range.collapse(true);
      return [range.getBoundingClientRect().x, range.getBoundingClientRect().y + 5];
    },
    word,
  );
  // A tooltip or a list of completions may be in the way.
  await eventually(async () => {
    await page.keyboard.press("Escape");
    await page.mouse.move(0, 0);
    await page.mouse.click(x, y, { count: 2 });
    const selected = await page.$eval(".cm-content", (it) => it.matches(":focus") && String(getSelection()));
    assert.equal(selected, word);
  });
  await page.mouse.move(0, 0);
  await page.keyboard.type(text, { delay: 10 });
}

const shows = (/** @type {Tab} */ page, /** @type {number[]} */ color) =>
  eventually(async () => assert.deepEqual(await colorAt(page, 0.75, 0.5), color));
const press = (/** @type {Tab} */ page, /** @type {string} */ label) =>
  page.locator(`button::-p-text(${label})`).click();

for (const [kind, url] of [
  ["a site", site.url],
  ["a single file", project.url("page.html")],
]) {
  test(`in ${kind}, typing shows, a mistake changes nothing and is marked, and work survives a reload`, async (context) => {
    const page = await editor(context, url);
    await typeOver(page, "red", "blue");
    await shows(page, BLUE);
    await typeOver(page, "Box", "Qox");
    await page.keyboard.press("Escape");
    await eventually(async () => assert.equal(await page.$eval(".cm-lintRange-error", (it) => it.textContent), "Qox"));
    await shows(page, BLUE);
    await typeOver(page, "Qox", "Box");
    await page.waitForSelector(".cm-lintRange-error", { hidden: true });
    await page.reload();
    await shows(page, BLUE);
    await press(page, "Revert file");
    await shows(page, RED);
    assert.deepEqual(page.complaints, []);
  });
}

test("the language server completes a shape in the scene, and a parameter in its script", async (context) => {
  const page = await editor(context);
  const offered = (/** @type {string} */ first) =>
    eventually(async () => assert.equal(await page.$eval(".cm-completionLabel", (it) => it.textContent), first));
  const accept = (/** @type {RegExp} */ expected) =>
    eventually(async () => {
      // CodeMirror ignores Enter for a moment after the list opens.
      await (await page.$(".cm-completionLabel"))?.click();
      assert.match(await page.$eval(".cm-content", (it) => it.textContent), expected);
    });
  await typeOver(page, "Box", "Sphe");
  await offered("Sphere");
  await accept(/shape: Sphere\(\), material/);
  await press(page, "count.rhai");
  await typeOver(page, "speed", "sp");
  await offered("speed");
  await accept(/params\.speed \* dt/);
});

test("a download is a project that the command plays as the page does", async (context) => {
  const downloads = folder();
  const page = await editor(context, site.url, downloads.root);
  await press(page, "count.rhai");
  await typeOver(page, "position", "scale");
  await press(page, "Download");
  const files = await eventually(async () => unzipSync(readFileSync(downloads.path("count.zip"))));
  assert.deepEqual(Object.keys(files), ["count/scenes/count.ron", "count/scripts/count.rhai"]);
  Object.entries(files).forEach(([name, content]) => downloads.write(name, Buffer.from(content)));
  const state = await withPlayer(page, (player) => (player.pause(), player.seek(1), player.inspect()));
  assert.deepEqual(state, JSON.parse((await downloads.run("inspect", "count", "--time", "1")).stdout));
  assert.deepEqual(counted(state), [0, 0, 0]);
});

test("two tabs of one page share their work", async (context) => {
  const page = await editor(context);
  const other = await tab(page.browserContext(), { width: 1000, height: 400 });
  await open(other, site.url);
  await typeOver(other, "red", "blue");
  await page.bringToFront();
  await typeOver(page, "black", "navy");
  await page.reload();
  await shows(page, BLUE);
});

test("a link carries the changes and a new file to another browser, and a damaged one says so", async (context) => {
  const page = await editor(context);
  await typeOver(page, "red", "blue");
  page.once("dialog", (dialog) => dialog.accept("notes é.rhai"));
  await press(page, "New file");
  await page.keyboard.type("// hello");
  await press(page, "Share");
  const link = await page.$eval(".pinwheel-source input", (it) => it.value);
  const other = await editor(context, link);
  await shows(other, BLUE);
  await press(other, "notes é.rhai");
  assert.equal(await other.$eval(".cm-content", (it) => it.textContent), "// hello");
  const damaged = await editor(context, link.slice(0, -20));
  await damaged.waitForSelector("::-p-text(cut short)");
  await shows(damaged, RED);
});
