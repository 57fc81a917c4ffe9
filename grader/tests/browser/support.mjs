// What the browser tests share. Each is run as: node SCRIPT CHROMIUM ARGUMENTS...
import assert from "node:assert/strict";
import axe from "axe-core";
import { chromium } from "playwright-core";

const [executablePath, ...rest] = process.argv.slice(2);
export const args = rest;
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const PATIENCE_MS = 60_000;
const surprises = [];
let answer;

// A page on which a dialog, an error or a request that `isAllowed` refuses fails the test.
export async function newPage(isAllowed, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("dialog", (dialog) => (answer ? answer(dialog) : surprises.push(`${dialog.type()}: ${dialog.message()}`) && dialog.dismiss()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("request", (request) => isAllowed(request) || surprises.push(request.url()));
  return page;
}

// Expects the browser to ask something, and gives its words.
export function answerNextQuestion(isYes) {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("the browser asked nothing")), PATIENCE_MS).unref();
    answer = (dialog) => {
      answer = undefined;
      resolve(dialog.message());
      return isYes ? dialog.accept() : dialog.dismiss();
    };
  });
}

// In the light colours and in the dark ones.
export async function checkAccessibility(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => axe.run({ iframes: false, preload: false }));
    const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
    assert.deepEqual(serious.map((it) => `${it.id}: ${it.nodes[0].html}`), [], page.url());
  }
}

export async function checkWidth(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} is too wide`);
}

export async function finish() {
  assert.deepEqual(surprises, []);
  await browser.close();
}
