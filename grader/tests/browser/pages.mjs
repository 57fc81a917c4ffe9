// Drives the pages of the class that ../cli/pages.rs grades. The argument is its index.html.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const page = await newPage((request) => request.isNavigationRequest(), 375);
await page.goto(pathToFileURL(args[0]).href);
await checkAccessibility(page);
const column = (n) => page.locator(`#students tbody tr:visible > :nth-child(${n})`).allTextContents();
const sort = () => page.getByRole("button", { name: /^Score/ }).click();
await sort();
assert.deepEqual(await column(2), ["0", "0", "10", "20"]);
await sort();
assert.deepEqual(await column(2), ["20", "10", "0", "0"]);
await page.fill("#filter", "onerror");
assert.deepEqual(await column(1), ["<img src=x onerror=alert(1)>"]);
await page.fill("#filter", "EMILE o'b");
assert.deepEqual(await column(1), ["Émile O’B #1?"]);

await page.locator("#students a:visible").first().click();
await page.getByRole("link", { name: "The class" }).waitFor();
await checkAccessibility(page);
await page.goBack();
await page.reload();
assert.deepEqual(await column(1), ["Émile O’B #1?"]);
assert.equal(await page.locator("[aria-sort=descending]").count(), 1);

const links = await page.locator("#students a").evaluateAll((all) => all.map((link) => link.href));
for (const link of [page.url(), ...links]) {
  await page.goto(link);
  assert.equal(await page.locator("h1").count(), 1, link);
  await checkWidth(page);
  if (link.includes("#write-up")) {
    assert.equal(await page.textContent(":target"), "README.md");
    await checkAccessibility(page);
  }
}
await finish();
console.log(`followed ${links.length} links`);
