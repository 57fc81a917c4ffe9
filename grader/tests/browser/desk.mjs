// A marker at the real page, and the server behind it. ../cli/browser.rs grades the class in `out`.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { args, finish, newPage } from "./support.mjs";

const [grader, ...wanted] = args;
// What a person takes between two keys, to hold a mouse button, and to look at a new student.
// A busy machine stretches each of them, so no scene may need one to be short.
export const [KEY_MS, PRESS_MS, LOOK_MS] = [60, 90, 550];
export { sleep };

export class Server {
  markers = [];

  constructor(folder) {
    this.folder = folder;
    cpSync("out", folder, { recursive: true });
  }

  async start() {
    this.child = spawn(grader, ["mark", this.folder, "--no-open", "--as", "first"], { stdio: ["ignore", "pipe", "ignore"] });
    [this.address] = await once(createInterface(this.child.stdout), "line");
  }

  async kill() {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }

  run(...words) {
    return execFileSync(grader, words, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
  }

  // Each student's result by their name, as the command line works it out from the store.
  results() {
    this.run("holds", this.folder);
    const { submissions } = JSON.parse(readFileSync(`${this.folder}/results.json`, "utf8"));
    return Object.fromEntries(submissions.map((result) => [result.name, result]));
  }

  // A marker with a browser of their own. `lag` gives the delay of each request, and of each answer.
  async open({ name, lag, path = "" } = {}) {
    const origin = new URL(this.address).origin;
    const page = await newPage((request) => request.url().startsWith(origin) || /^(blob|chrome|chrome-extension):/.test(request.url()));
    const marker = new Marker(page);
    this.markers.push(marker);
    await page.goto(this.address + path);
    if (name) {
      await page.fill("#marker", name);
      await page.keyboard.press("Enter");
    }
    if (path) return marker;
    await page.waitForSelector("#finish");
    await marker.look();
    if (lag) await page.route("**/view", (route) => slowly(route, lag).catch(() => {}));
    return marker;
  }
}

// A lag below 0 loses the answer, after the server has done the work.
async function slowly(route, lag) {
  await sleep(Math.abs(lag()));
  const response = await route.fetch();
  const delay = lag();
  await sleep(Math.abs(delay));
  await (delay < 0 ? route.abort() : route.fulfill({ response }));
}

class Marker {
  constructor(page) {
    this.page = page;
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await sleep(KEY_MS);
    }
  }

  // A key that went down at `time`, by `Date.now()`, and that a busy machine hands to the page only now.
  async pressedAt(key, time) {
    const browser = await this.page.context().newCDPSession(this.page);
    for (const type of ["keyDown", "keyUp"]) await browser.send("Input.dispatchKeyEvent", { type, key, timestamp: time / 1000 });
  }

  // The server hears nothing until `work` is done.
  async aheadOfTheServer(work) {
    let release;
    const done = new Promise((resolve) => {
      release = resolve;
    });
    await this.page.route("**/view", (route) => done.then(() => route.fallback()).catch(() => {}));
    await work();
    release();
  }

  type(text) {
    return this.page.keyboard.type(text, { delay: 15 });
  }

  // With the real mouse, which stays down while the page may change under it.
  async click(target, options = {}) {
    await (typeof target === "string" ? this.page.locator(target) : target).click({ delay: PRESS_MS, ...options });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  item(words) {
    return this.page.locator(".item [aria-pressed]", { hasText: words });
  }

  async idle() {
    await this.page.waitForSelector("body:not([aria-busy])");
  }

  // Waits until the student has been on the screen long enough for every key to count.
  async look() {
    await this.idle();
    await this.page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    await sleep(LOOK_MS);
  }

  async saved() {
    await this.page.waitForSelector("#status:text-is('Saved')");
    await this.idle();
  }

  async goTo(words) {
    await this.press("s");
    await this.type(words);
    await this.press("Enter");
    await this.page.waitForSelector("#list", { state: "hidden" });
    await this.look();
  }

  async score(part, points) {
    await this.click(`.part[data-part=${part}] .score`);
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.type(points);
  }

  // Opens a dialog with `key`, and fills in its fields.
  async fill(key, ...fields) {
    await this.press(key);
    for (const [place, text] of fields.entries()) {
      await this.type(text);
      await this.press(place + 1 < fields.length ? "Tab" : "Enter");
    }
    await this.idle();
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  async sees(selector, words) {
    await this.page.locator(selector).filter({ hasText: words }).first().waitFor();
  }

  async isOn(name) {
    await this.look();
    assert.equal(await this.text("#title"), name);
  }
}

// The points in a part, or undefined if it is not marked.
export function pointsIn(result, name) {
  const part = result.parts.find((it) => it.name === name);
  return part.reason ? undefined : part.score;
}

// Plays each scene on its own copy of the class. They mostly wait, so a few run at once.
export async function play(scenes) {
  const names = wanted.length > 0 ? wanted : Object.keys(scenes);
  const failures = [];
  const player = async () => {
    for (let name = names.shift(); name; name = names.shift()) {
      const server = new Server(`out-${name}`);
      await server.start();
      await scenes[name](server).catch((error) => failures.push(`${name}: ${error.stack}`));
      for (const { page } of server.markers) await page.context().close();
      await server.kill();
    }
  };
  await Promise.all([player(), player()]);
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
  await finish();
}
