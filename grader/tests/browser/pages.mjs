// Drives the pages of the class that ../cli/pages.rs grades: node pages.mjs CHROMIUM INDEX
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, index] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 375, height: 700 } });
const surprises = [];
page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
page.on("pageerror", (error) => surprises.push(error.message));
page.on("request", (request) => request.isNavigationRequest() || surprises.push(request.url()));

await page.goto(pathToFileURL(index).href);
const column = (n) => page.locator(`#students tbody tr:visible > :nth-child(${n})`).allTextContents();
const sort = () => page.getByRole("button", { name: /^Score/ }).click();
await sort();
assert.deepEqual(await column(2), ["0", "0", "10", "20"]);
await sort();
assert.deepEqual(await column(2), ["20", "10", "0", "0"]);
await page.fill("#filter", "EMILE");
assert.deepEqual(await column(1), ["Émile #1?"]);
await page.fill("#filter", "onerror");
assert.deepEqual(await column(1), ["<img src=x onerror=alert(1)>"]);

const links = await page.locator("#students a").evaluateAll((all) => all.map((link) => link.href));
for (const link of [page.url(), ...links]) {
  await page.goto(link);
  assert.equal(await page.locator("h1").count(), 1, link);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${link} is too wide for a phone`);
  if (link.includes("#file")) assert.equal(await page.textContent(":target"), "README.md");
}
assert.deepEqual(surprises, []);
await browser.close();
console.log(`followed ${links.length} links`);
