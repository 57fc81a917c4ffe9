// Drives the pages of the two classes that ../cli/pages.rs grades. The arguments are their index.html.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const page = await newPage((request) => request.isNavigationRequest(), 375);
await page.goto(pathToFileURL(args[0]).href);
await checkAccessibility(page);
const column = (n) => page.locator(`#students tbody tr:visible > :nth-child(${n})`).allTextContents();
const names = async () => (await column(1)).map((name) => name.split(" ")[0]);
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
await page.waitForURL(/feedback/);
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

await page.goto(pathToFileURL(args[1]).href);
await checkAccessibility(page);
await checkWidth(page);
for (const [typed, ...found] of [
  ["lukasz", "Łukasz"],
  ["Late, Łukasz", "Łukasz"],
  ["soren half right", "Søren"],
  ["soeren halfright", "Søren"],
  ["dorde weiss", "Đorđe"],
  ["Djordje", "Đorđe"],
  ["o'sample", "Deducted"],
  ["osample", "Deducted"],
  ["muller", "Unmarked"],
  ["mueller", "Unmarked"],
  ["s4", "Deducted"],
  ["mail-s6@example.edu", "Absent"],
  ["crashed", "Đorđe"],
  ["wrong answer", "Søren", "Đorđe"],
  ["ron"],
]) {
  await page.fill("#filter", typed);
  assert.deepEqual(await names(), found, typed);
}

// A count shows the students whom it counts. That, the words and the order then survive every way around.
await page.locator(".histogram").getByRole("button", { name: "3 students with a score of 20 to under 25" }).click();
assert.deepEqual(await names(), ["Deducted", "Søren", "Unmarked"]);
await sort();
await page.fill("#filter", "style");
assert.deepEqual(await names(), ["Deducted"]);
await page.fill("#filter", "l");
for (const go of [
  () => page.getByRole("link", { name: "Pass rates" }).click(),
  () => page.goBack(),
  () => page.goBack(),
  () => page.reload(),
  async () => {
    await page.getByRole("link", { name: "write-up" }).click();
    await page.getByRole("link", { name: "Class", exact: true }).click();
    await page.waitForURL(/index.html\?/);
  },
]) {
  await go();
  assert.deepEqual(await names(), ["Søren", "Unmarked", "Deducted"], String(go));
  assert.equal(await page.inputValue("#filter"), "l");
}
await page.getByRole("button", { name: "Show everyone" }).click();
assert.deepEqual(await names(), ["Đorđe", "Łukasz", "Søren", "Unmarked", "Deducted", "Absent"]);

// A4 is the narrower paper, and this is its width inside the usual margins.
await page.setViewportSize({ width: 717, height: 800 });
await page.emulateMedia({ media: "print" });
await checkWidth(page);
await page.emulateMedia({ media: "screen" });
await page.setViewportSize({ width: 375, height: 800 });

await page.getByRole("link", { name: "write-up" }).click();
assert.equal(await page.innerHTML(".markdown p"), "It takes 2*N*N steps, <em>at most</em>.");
const linesInCells = await page.locator(".markdown td").evaluateAll((cells) =>
  cells.map((cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  }),
);
assert.deepEqual(linesInCells, [1, 1, 1, 1, 1, 1]);
await page.getByText("As it was typed").press("Enter");
assert.equal(await page.innerText(".raw [data-line='1']"), "It takes 2*N*N steps, *at most*.");
await page.keyboard.press("Tab");
await page.keyboard.press("ArrowRight");
await page.waitForFunction(() => document.querySelector(".markdown .scroll").scrollLeft > 0);
await checkWidth(page);
await checkAccessibility(page);
await finish();
console.log(`followed ${links.length} links`);
