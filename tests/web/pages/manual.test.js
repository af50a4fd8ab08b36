// The manual's site, as `scripts/manual.sh` has left it.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { BACK_ENDS, REPOSITORY, chromium, host, open, tab, withPlayer } from "./support.js";

/** Playing all of them takes ten minutes. */
const EVERY = Number(process.env.PINWHEEL_EVERY_NTH_EXAMPLE ?? 40);
const book = join(REPOSITORY, "target/manual/book");
const pages = readdirSync(book, { recursive: true, encoding: "utf8" }).filter((name) =>
  /^(index|docs\/.*)\.html$/.test(name),
);
const linksOn = (/** @type {string} */ name) =>
  [...readFileSync(join(book, name), "utf8").matchAll(/<\w[^<>]* (?:href|src)="([^"#?:]+)[#?"]/g)].map(([, path]) =>
    join(dirname(name), path),
  );
const site = await host(book);
const browser = await chromium("webgl");
after(() => browser.close());

test("every page of docs is there, every link leads to a file, and every scene has a player and an editor", () => {
  const written = readdirSync(join(REPOSITORY, "docs")).filter((name) => name.endsWith(".md"));
  assert.deepEqual(
    written.filter((name) => !pages.includes(`docs/${name.replace(".md", ".html")}`)),
    [],
  );
  assert.deepEqual(
    pages.flatMap(linksOn).filter((path) => !existsSync(join(book, path))),
    [],
  );
  for (const name of written) {
    const scenes =
      readFileSync(join(REPOSITORY, "docs", name), "utf8").match(
        /^```(ron|rhai|wgsl)$|\)\]\(\.\.\/scenes\/\S+\.ron\)/gm,
      ) ?? [];
    const links = linksOn(`docs/${name.replace(".md", ".html")}`).filter((path) => path.startsWith("play/"));
    for (const kind of [".ron", ".html"])
      assert.ok(links.filter((path) => path.endsWith(kind)).length >= scenes.length, name);
  }
});

test("an example and a gallery scene load only once they are clicked, and then play", async (context) => {
  const page = await tab(browser, { width: 1000, height: 700 });
  context.after(() => page.close());
  for (const [name, button] of [
    ["tutorial", ".example summary"],
    ["gallery", "::-p-aria(Play)"],
  ]) {
    await page.goto(`${site.url}docs/${name}.html`);
    await withPlayer(page, (player) => player.closest("div, td").scrollIntoView({ block: "center" }));
    assert.equal(page.workers().length, 0);
    await page.locator(button).click();
    await page.waitForFunction(() => Reflect.get(document.querySelector("pinwheel-player") ?? {}, "time") > 0);
  }
  assert.deepEqual(page.complaints, []);
});

for (const backEnd of BACK_ENDS) {
  test(`on ${backEnd}, examples open in the editor with no problem, and with only the parts that were foreseen`, async (context) => {
    const own = await chromium(backEnd);
    context.after(() => own.close());
    const page = await tab(own, { width: 480, height: 200 });
    await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
    const editors = pages
      .filter((name) => name !== "docs/gallery.html")
      .flatMap(linksOn)
      .filter((path) => /^play\/.*\.html$/.test(path));
    const faults = [];
    for (const path of editors.filter((_, index) => index % EVERY === 0)) {
      await open(page, site.url + path);
      const { diagnostics } = await withPlayer(page, (player) => (player.seek(1), player.problems()));
      const [scene] = linksOn(path).filter((it) => it.endsWith(".ron"));
      const foreseen = ["core", "editor", ...JSON.parse(readFileSync(join(book, `${scene}.json`), "utf8")).parts];
      const fetched = await page.evaluate(() =>
        performance.getEntriesByType("resource").flatMap(({ name }) => name.match(/pinwheel-(\w+)-/)?.[1] ?? []),
      );
      const unforeseen = fetched.filter((part) => !foreseen.includes(part));
      const complaints = page.complaints.splice(0);
      if (diagnostics.length || unforeseen.length || complaints.length)
        faults.push({ path, diagnostics, unforeseen, complaints });
    }
    assert.deepEqual(faults, []);
  });
}
