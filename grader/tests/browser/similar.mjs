// Reads the static pages about the group of three in the class that ../cli/similar.rs grades.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const page = await newPage((request) => request.url().startsWith("file:"));

async function checkLayout() {
  await checkAccessibility(page);
  await page.setViewportSize({ width: 375, height: 700 });
  await checkWidth(page);
  await page.setViewportSize({ width: 1280, height: 800 });
}

await page.goto(pathToFileURL(`${args[0]}/similar/index.html`).href);
await page.getByText("not proof").waitFor();
assert.equal(await page.locator("#groups li").count(), 1);
await checkLayout();

await page.locator("#groups a").click();
assert.equal(await page.locator("#members tbody tr").count(), 3);
await page.locator(".work summary", { hasText: "onerror" }).click();
await page.getByText("<script>alert(1)</script>").last().waitFor();
// The disguised copy's passages are in a closed section, which the link opens.
await page.locator(".work[open] .back").first().click();
await page.locator(".sides:target").waitFor();
const [left, right] = await page.locator(".sides:target .listing").allTextContents();
assert.ok(left.length > 50 && right.length > 50 && left !== right);
await checkLayout();

await page.locator("#members a", { hasText: "onerror" }).click();
await page.getByRole("heading", { name: "onerror" }).first().waitFor();
await finish();
