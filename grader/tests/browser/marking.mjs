// Marks the class that ../cli/marking.rs grades. The arguments are the page's address and a scene.
import assert from "node:assert/strict";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const [address, scene] = args;

async function open() {
  const page = await newPage((request) => request.url().startsWith(address) || /^(blob|chrome|chrome-extension):/.test(request.url()));
  await page.goto(address);
  await page.waitForSelector("#finish");
  return page;
}

// The keys are pressed without waiting, as a fast marker does.
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await page.waitForSelector("body:not([aria-busy])");
  assert.equal(await page.textContent("#alert"), "");
}

const scenes = {
  async first() {
    const page = await open();
    await press(page, "1", "f", "1");
    assert.equal(await page.textContent("#title"), "Sample, Coder1");
    await press(page, "l", "ArrowDown", "ArrowDown", "c");
    await page.keyboard.type("This drops the sign");
    await page.waitForSelector("#status:text-is('Saved')");
    await checkAccessibility(page);
    await press(page, "Escape", "c");
    await page.keyboard.type("Try negative numbers");
    await page.check("#together");
    await press(page, "Escape", "i");
    await page.keyboard.type("Long lines");
    await page.keyboard.press("Tab");
    await page.keyboard.type("-0.5");
    await checkAccessibility(page);
    await press(page, "Enter");
    assert.equal(await page.textContent(".total strong"), "13.5");
  },

  async second() {
    const page = await open();
    assert.equal(await page.textContent("#left"), "2 of 4 left");
    await press(page, "2", "u", "f", "p");
    await page.keyboard.type("3,5");
    await press(page, "Enter", "c");
    await page.keyboard.type("sign");
    await page.getByRole("button", { name: "This drops the sign" }).waitFor();
    await press(page, "Tab", "Enter");
    assert.equal(await page.textContent("#left"), "All 4 marked");
    assert.match(await page.textContent("#marks"), /This drops the sign/);

    await page.getByRole("button", { name: "Edit: No comments" }).press("Enter");
    await page.fill("#item [name=text]", "Comments are missing");
    await page.fill("#item [name=points]", "2");
    await press(page, "Enter");
    await press(page, "s");
    await page.keyboard.type("coder1");
    await press(page, "Enter");
    await page.waitForSelector(".total strong:text-is('12.5')");
    await page.click("#part-1 summary");
    await page.getByRole("button", { name: "negative", exact: true }).click();
    await page.waitForSelector("#case-text:has-text('Golden output')");
    await press(page, "Escape");
    await page.setViewportSize({ width: 375, height: 700 });
    await checkWidth(page);
    await page.goto(`${address}feedback/also-wrong.html`);
    await checkAccessibility(page);
  },

  async hostile() {
    const [ada, bo] = [await open(), await open()];
    // While a dialog or a score has the focus, the page does not show what others save.
    await press(bo, "?");
    await bo.fill("#marker", "bo");
    await checkAccessibility(bo);
    await press(bo, "Escape", "p");
    await press(ada, "1");
    await bo.keyboard.type("3");
    await press(bo, "Enter");
    assert.match(await bo.textContent(".problem"), /conflict.*4 "No comments" \(by ada.*3 \(by bo/s);
    await ada.waitForSelector(".problem");
    await checkAccessibility(ada);
    await ada.getByRole("button", { name: "Keep this" }).last().click();
    await press(ada, "j", "j");

    assert.match(await ada.textContent("#title"), /<img src=x/);
    assert.match(await ada.textContent(".markdown"), /<script>alert\(1\)/);
    assert.equal(await ada.locator("#files script, #files a, .markdown [style]").count(), 0);
    const images = await ada.locator(".markdown img").evaluateAll((all) => all.map((image) => image.src));
    assert.equal(images.length, 1);
    await ada.waitForSelector("iframe[src^='blob:']");
    for (const page of [images[0], `${address}index.html`, `${address}code/right.html`]) await ada.goto(page);
  },
};

await scenes[scene]();
await finish();
