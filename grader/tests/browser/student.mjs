// Reads a student's page, and prints the first command as a keyboard copies it.
// The arguments are the page, and where to save it as a PDF.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const page = await newPage((request) => request.isNavigationRequest());
await page.goto(pathToFileURL(args[0]).href);
assert.equal(await page.locator("script, a:not([href^='#'])").count(), 0);
await page.pdf({ path: args[1] });

const command = page.getByLabel("The command").first();
for (let presses = 0; !(await command.evaluate((it) => it.matches(":focus"))); presses++) {
  assert.ok(presses < 20, "Tab does not reach the command");
  await page.keyboard.press("Tab");
}
await page.keyboard.press("ControlOrMeta+A");
const copied = await command.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd));

for (const summary of await page.locator("details:not([open]) > summary").elementHandles()) {
  await summary.press("Enter");
}
assert.equal(await page.locator("details:not([open])").count(), 0);
for (const width of [1280, 700, 375, 320]) {
  await page.setViewportSize({ width, height: 800 });
  await checkWidth(page);
  const isWhole = await command.evaluate((it) => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth);
  assert.ok(isWhole, `the command is clipped at ${width} px`);
}
await checkAccessibility(page);
await finish();
process.stdout.write(copied);
