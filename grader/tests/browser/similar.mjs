// Reads the similar pair in the class that ../cli/similar.rs grades, from the marking page's address.
import assert from "node:assert/strict";
import { args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const [address] = args;
const page = await newPage((request) => request.url().startsWith(address));
await page.goto(address);
await page.getByRole("link", { name: "Similar", exact: true }).click();
await page.getByText("not proof").waitFor();
await checkAccessibility(page);
await page.locator("#pairs a").first().click();
await page.locator(".back").first().click();
const [left, right] = await page.locator(".sides:target .listing").allTextContents();
assert.ok(left.length > 50 && right.length > 50 && left !== right);
await checkAccessibility(page);
await page.setViewportSize({ width: 375, height: 700 });
await checkWidth(page);

await page.goto(address);
await page.getByRole("button", { name: "Dismiss" }).click();
await page.waitForSelector("#status:text-is('Saved')");
await page.goto(`${address}similar/index.html`);
await page.getByText("No pair stands out").waitFor();
await finish();
