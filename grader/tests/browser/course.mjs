// Runs the demo's course through its pages. The arguments are the grader and the demo's script.
// With SHOTS in the environment, it leaves a picture of each page in that folder.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { answerNextQuestion, args, checkAccessibility, checkWidth, finish, newPage } from "./support.mjs";

const [grader, script] = args;
const demo = spawn(script, ["demo"], { env: { ...process.env, GRADER: grader }, stdio: ["ignore", "pipe", "ignore"] });
process.on("exit", () => demo.kill());
const links = {};
for await (const line of createInterface(demo.stdout)) {
  const [, who, link] = line.match(/^A (student|TA): +(\S+)/) ?? [];
  if (who) links[who] = link;
  if (links.TA) break;
}
demo.stdout.resume();
const { origin } = new URL(links.TA);
const ATTACK = "<img src=x onerror=alert(1)>";

async function open(link, width) {
  const page = await newPage((request) => request.url().startsWith(origin), width);
  page.on("console", (message) => assert.doesNotMatch(message.text(), /Content Security Policy/));
  await page.goto(link);
  await page.waitForURL(/\/(students|staff)\//);
  return page;
}

const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

async function look(page, name) {
  await page.waitForLoadState();
  await checkAccessibility(page);
  await checkWidth(page);
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}.png`, fullPage: true });
}

async function handIn(page, paths, button = "Hand in") {
  await page.getByLabel("Choose files").setInputFiles(paths);
  await press(page, button);
  await sees(page, "#hand-in output", "The receipt is");
}

function edit(path, old, fresh) {
  writeFileSync(path, readFileSync(path, "utf8").replace(old, fresh));
}

// A student drops a folder, and is told why it fails without a reload.
const student = await open(links.student, 1000);
await look(student, "home");
await follow(student, "lab3");
await student.waitForLoadState();
await student.evaluate(() => Object.assign(window, { isSamePage: true }));
const devtools = await student.context().newCDPSession(student);
const data = { items: [], files: [resolve("demo/work/wrong-skips-ties")], dragOperationsMask: 1 };
for (const type of ["dragEnter", "dragOver", "drop"]) await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 200, data });
await sees(student, "#chosen", "wrong-skips-ties/second.c");
await press(student, "Hand in");
await sees(student, "#receipt", "It is on time");
await sees(student, "#results", "6.67 of 12");
await sees(student, "#results", "The smallest input found");
await sees(student, "#results .finding", "second.c, line 11");
assert.ok(await student.evaluate(() => window.isSamePage));
await look(student, "results");

// A missing file is named at once, and what is refused leaves no attempt.
mkdirSync("other");
writeFileSync("other/broken.zip", "PK\x03\x04");
await student.getByLabel("Choose files").setInputFiles("other/broken.zip");
await press(student, "Hand in");
await sees(student, "#hand-in .error", "damaged");
writeFileSync(`other/${ATTACK}.h`, ATTACK);
await student.getByLabel("Choose files").setInputFiles(`other/${ATTACK}.h`);
await sees(student, "#chosen", `broken.zip, ${ATTACK}`);
await press(student, "Clear");
await handIn(student, `other/${ATTACK}.h`);
await sees(student, "#results", "it lacks second.c");
await student.getByLabel("Choose a folder").setInputFiles("demo/work/right-scans");
await press(student, "Hand in");
await sees(student, "#attempts tr:has-text('Attempt 3 counts')", "10 of 12");
await follow(student, "Changes");
await sees(student, "del", ATTACK);
await follow(student, "1");
await sees(student, "ins", "number > second");
await look(student, "changes");
await follow(student, "Back to lab3");

// The staff make a link for a partner, who has a phone and accepts an invitation.
const ta = await open(links.TA);
await look(ta, "staff");
await follow(ta, "People");
await ta.getByLabel("Make a new link").fill("Has an extension");
await press(ta, "Make a link");
await sees(ta, "output", "sign-in#");
const partner = await open((await ta.innerText("output")).split(" ").pop(), 375);
await look(ta, "people");
await student.getByLabel("A partner's email address").fill("has-an-extension@example.edu");
await press(student, "Invite");
await sees(student, "#partners", "has not accepted yet");
await follow(partner, "lab3");
await look(partner, "invited");
await press(partner, "Accept");
await sees(partner, "#attempts", "from Always on time");
await look(partner, "phone");

// They see the course as a student does, extend a deadline, and hand in for a student.
await follow(ta, "Stops handing in");
await sees(ta, "#seen-as", "as Stops handing in does");
await follow(ta, "lab2");
await sees(ta, "#terms", "too late to earn anything");
await ta.getByLabel("Extension").fill("300");
await press(ta, "Save the extension");
await sees(ta, "#extend output", "It is now due");
await handIn(ta, "demo/term/downloads/lab2/always-on-time/largest.c", "Hand in for them");
await sees(ta, "#results", "6 of 6");
assert.doesNotMatch(await ta.innerText("main"), /Harder inputs/);
await look(ta, "as-student");
await ta.goto(`${origin}/staff/_queue`);
await sees(ta, "#queue", "Waiting: 0 grades");
await look(ta, "queue");

// A broken file changes nothing.
await ta.goto(`${origin}/staff/`);
edit("demo/term/course.toml", "group_size = 2", "group_size = two");
await ta.reload();
await sees(ta, "#news", "goes on as it was");
await look(ta, "problem");
edit("demo/term/course.toml", "group_size = two", "group_size = 2");

// They mark and release, and the student asks for a regrade.
await ta.goto(`${origin}/staff/_people`);
await follow(ta, "Always on time");
await follow(ta, "lab3");
await follow(ta, "Mark this student");
await ta.waitForSelector("body:not([aria-busy]) #finish");
assert.equal(await ta.inputValue("#marker"), "ta@example.edu");
await ta.getByLabel("Points for Style").fill("1");
await ta.keyboard.press("Enter");
await sees(ta, "#totals", "11 of 12");
await look(ta, "marking");
await follow(ta, "Course");
const question = answerNextQuestion(true);
await ta.locator("form", { hasText: "lab3" }).getByRole("button", { name: "Release" }).click();
assert.match(await question, /cannot be taken back/);
await sees(ta, "output", "Released to 2 students");
await student.reload();
await sees(student, "#terms", "Your grade: 11 of 12");
await student.getByLabel("The part to look at again").selectOption("Style");
await student.getByLabel("What you think is wrong").fill(`The names are clear. ${ATTACK}`);
await press(student, "Ask for a regrade");
await sees(student, "#regrades", "Not answered yet");
await follow(ta, "Regrades");
await sees(ta, "form.card", "It is for you");
await look(ta, "regrades");
await ta.getByLabel("Your answer").fill("They are.");
await ta.getByLabel("New points").fill("2");
await press(ta, "Answer");
await sees(ta, "form.card", "went from 1 to 2");
await student.reload();
await sees(student, "#regrades", "They are.");
assert.doesNotMatch(await student.innerText("#results"), /marked/);
await look(student, "released");
await follow(student, "Read your marks and comments");
await sees(student, ".total", "12 of 12");
await follow(student, "First Steps in C");
await follow(student, "Your term");
await sees(student, ".total", "100%");
await look(student, "term");
await follow(ta, "Gradebook");
await ta.fill("#filter", "Always");
await ta.locator("#students").getByRole("link", { name: "Always on time" }).click();
await follow(ta, "lab3");
await sees(ta, ".total", "12 of 12");

await press(partner, "Sign out");
await partner.waitForURL(/sign-in/);
await partner.goBack();
await sees(partner, "main", "the link that the staff sent you");
await look(partner, "sign-in");
await finish();
process.exit();
