// Signs in through oidc-provider-mock. The argument is the server's address. It prints a link that the page made.
import assert from "node:assert/strict";
import { args, checkAccessibility, finish, newPage } from "./support.mjs";

const isLocal = (url) => ["127.0.0.1", "localhost"].includes(new URL(url).hostname);

async function signIn(subject) {
  const page = await newPage(() => true);
  // The provider's own page names a style sheet that is elsewhere.
  await page.route((url) => !isLocal(url), (route) => route.abort());
  await page.goto(args[0]);
  await checkAccessibility(page);
  await page.getByRole("link", { name: "Sign in with your university account" }).click();
  await page.fill("input[name=sub]", subject);
  await page.getByRole("button", { name: "Authorize" }).click();
  await page.waitForURL((url) => url.origin === args[0]);
  return page;
}

assert.match(await (await signIn("outsider@example.edu")).innerText("main"), /is not in this course/);
assert.match(await (await signIn("unverified")).innerText("main"), /has not verified/);
assert.match((await signIn("TA@example.edu")).url(), /\/staff\/$/);
const student = await signIn("one@example.edu");
assert.equal(await student.innerText("h1"), "Student one");
await student.getByRole("button", { name: "Make a link" }).click();
console.log((await student.getByText("grader submit --link").innerText()).split("'")[1]);
await finish();
