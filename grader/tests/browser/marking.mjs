// One marker at the marking page. Each scene is a way in which a mark could be lost or changed.
import assert from "node:assert/strict";
import { KEY_MS, LOOK_MS, play, pointsIn, sleep } from "./desk.mjs";
import { answerNextQuestion, checkAccessibility, checkWidth } from "./support.mjs";

const SLOW = { lag: () => 350 };
const marked = (server) => Object.values(server.results()).filter((it) => pointsIn(it, "Style") !== undefined).map((it) => it.name);

async function aClickAfterAScoreIsNotLost(server, options) {
  const marker = await server.open(options);
  await marker.score("Report", "3");
  await marker.click(marker.item("No comments"));
  await marker.score("Extra", "1,5");
  await marker.click("#finish");
  await marker.saved();
  await marker.isOn("Coder B");
  assert.deepEqual(["Style", "Report", "Extra"].map((part) => pointsIn(server.results()["Coder A"], part)), [4, 3, 1.5]);
}

async function nobodyIsFinishedUnseen(server, options) {
  const marker = await server.open(options);
  await marker.click("#finish", { clickCount: 2 });
  await marker.isOn("Coder B");
  await marker.aheadOfTheServer(() => marker.press("Space", "Enter", "f", "f"));
  await marker.isOn("Coder C");
  await marker.sees("#alert", "That changed nothing");
  assert.deepEqual(marked(server), ["Coder A", "Coder B"]);
  assert.equal(pointsIn(server.results()["Coder A"], "Extra"), 0);
}

// `prepare` returns a function that says when each key went down.
async function keysTooSoonChangeNothing(server, keys, prepare) {
  const marker = await server.open();
  const when = await prepare(marker);
  await marker.press("f");
  await marker.isOn("Coder B");
  for (const key of keys) {
    await marker.pressedAt(key, await when());
    await marker.idle();
    assert.deepEqual(marked(server), ["Coder A"], key);
    await marker.sees("#alert", "That changed nothing");
  }
}

await play({
  clickAfterScore: (server) => aClickAfterAScoreIsNotLost(server),
  clickAfterScoreSlowly: (server) => aClickAfterAScoreIsNotLost(server, SLOW),
  unseen: (server) => nobodyIsFinishedUnseen(server),
  unseenSlowly: (server) => nobodyIsFinishedUnseen(server, SLOW),

  aKeyIsHandedOverLate: (server) =>
    keysTooSoonChangeNothing(server, ["f", "1"], () => {
      const before = Date.now() - KEY_MS;
      return () => before;
    }),

  aStudentIsSlowToPaint: (server) =>
    keysTooSoonChangeNothing(server, ["f", "1"], async ({ page }) => {
      const beBusy = (time) => {
        for (const end = Date.now() + time; Date.now() < end; ) window.busyUntil = end;
      };
      await page.evaluate(`document.addEventListener("opened", () => (${beBusy})(${LOOK_MS}), { once: true })`);
      return () => page.evaluate(() => window.busyUntil);
    }),

  async onAQuickServerAMarkerNeedNotWait(server) {
    const marker = await server.open();
    await marker.page.clock.pauseAt(Date.now() + 60_000);
    await marker.press("j");
    await marker.sees("#title", "Coder B");
    await marker.page.clock.runFor(KEY_MS);
    await marker.press("f");
    await marker.sees("#alert", "had only just been shown");
    await marker.press("1", "f");
    await marker.sees("#title", "Coder C");
    assert.equal(pointsIn(server.results()["Coder B"], "Style"), 4);
  },

  async keysKeepTheirOrderAndTheirStudent(server) {
    const marker = await server.open(SLOW);
    await marker.aheadOfTheServer(() => marker.press("1", "2", "1", "3", "f", "2"));
    await marker.isOn("Coder B");
    await marker.aheadOfTheServer(() => marker.press("f", "c"));
    await marker.type("fun until 1 of them");
    await marker.press("Escape");
    await marker.isOn("Coder B");
    const results = server.results();
    assert.deepEqual(["Style", "Report"].map((part) => pointsIn(results["Coder A"], part)), [4.5, 2]);
    assert.deepEqual([pointsIn(results["Coder B"], "Style"), results["Coder B"].comment], [5, "fun until 1 of them"]);
    assert.equal(marked(server).length, 2);
  },

  async aRefusedValueStaysInItsBox(server) {
    const marker = await server.open(SLOW);
    await marker.score("Style", "7");
    await marker.press("Enter", "f");
    await marker.sees("#alert", "Not finished");
    await marker.sees("#hint-1", "Style has only 5 points");
    await checkAccessibility(marker.page);
    await marker.press("j");
    await marker.isOn("Coder B");
    assert.equal(await marker.text("#status"), "1 refused");
    await marker.click(marker.button("Show it"));
    await marker.page.waitForSelector("#score-1[aria-invalid]:focus");
    assert.deepEqual([await marker.page.inputValue("#score-1"), marked(server)], ["7", []]);
    await marker.type("2");
    await marker.press("Enter");
    await marker.saved();

    await marker.fill("d", "format", "4");
    await marker.sees("#deduct .error", "should be at most 3");
    await marker.page.fill("#deduct [name=points]", "2");
    await marker.press("Enter");
    await marker.saved();
    assert.equal(server.results()["Coder A"].score, 20);
  },

  async theServerGoesAway(server) {
    const marker = await server.open();
    const before = server.address;
    await server.kill();
    await marker.press("1", "c");
    await marker.type("Typed in the dark");
    await marker.press("Escape");
    await marker.sees("#away", "The server does not answer");
    assert.match(await marker.text("#status"), /not sent yet/);
    await checkAccessibility(marker.page);
    await server.start();
    await marker.saved();
    assert.notEqual(server.address, before);
    assert.ok(marker.page.url().startsWith(server.address));
    assert.equal((await fetch(before)).status, 403);
    const result = server.results()["Coder A"];
    assert.deepEqual([pointsIn(result, "Style"), result.comment], [4, "Typed in the dark"]);
    await marker.press("u");
    await marker.sees("#alert", 'Undid a comment ("Typed in the dark") for Coder A');
  },

  async aCommentIsEmptiedAndTypedAgain(server) {
    const marker = await server.open();
    await marker.press("c");
    await marker.type("First try");
    await marker.saved();
    await marker.press("ControlOrMeta+a", "Backspace");
    await sleep(LOOK_MS);
    await marker.type("Second try");
    await marker.press("Escape");
    await marker.saved();
    await marker.goTo("coder-d");
    await marker.press("c");
    await marker.type("Try negative numbers");
    await marker.click("#together");
    await marker.press("Escape", "c");
    await marker.type("seco");
    await marker.sees("#earlier", "Second try");
    await marker.press("Tab", "Enter", "j");
    await marker.isOn("Coder E");
    await marker.click(marker.page.locator("#entered .note", { hasText: "negative" }).getByRole("button", { name: "Remove" }));
    await marker.saved();
    const comments = Object.values(server.results()).map((it) => it.comment ?? "");
    assert.deepEqual(comments, ["Second try", "", "", "Try negative numbers\nSecond try", "", "Try negative numbers"]);
    assert.match(server.run("holds", server.folder, "--json"), /"holds": ?\[\]/);
  },

  async aBatchEndsDuringAComment(server) {
    const marker = await server.open();
    await marker.press("l", "ArrowDown", "c");
    await marker.type("This line ");
    server.run("batch", "sum", "later", "--out", server.folder, "--roster", "roster.csv", "--no-explain");
    await marker.page.waitForSelector("#newer");
    await marker.type("finishes 12 jobs");
    await marker.press("Escape");
    await marker.saved();
    await marker.click(marker.button("Show the new work"));
    await marker.sees("#files", "Handed in again");
    const [comment] = server.results()["Coder A"].annotated[0].comments;
    assert.deepEqual([comment.text, comment.line, marked(server)], ["This line finishes 12 jobs", 3, []]);
  },

  async aReadmeAPatchAndABonus(server) {
    const marker = await server.open();
    await marker.click(marker.button("Show its lines, to comment on them"));
    await marker.click(".file[data-file='README.md'] .line[data-line='2']", { position: { x: 20, y: 8 } });
    await marker.press("c");
    await marker.type("Why squared?");
    await marker.press("Escape");
    await marker.fill("b", "Neat tests", "2");
    await marker.fill("i", "Clear names", "+1");
    await marker.saved();
    const { annotated, score } = server.results()["Coder A"];
    assert.deepEqual([annotated[0].path, annotated[0].comments[0].line, score], ["README.md", 2, 28]);

    await marker.goTo("Coder D");
    await marker.click(marker.button("Patch a copy of this file, and regrade"));
    await marker.page.waitForSelector("#patch form:not([aria-busy])");
    await marker.page.fill("#patch textarea", (await marker.page.inputValue("#patch textarea")).replace("tr -d -", "cat"));
    const question = answerNextQuestion(false);
    await marker.press("Escape");
    assert.match(await question, /Discard/);
    await marker.page.fill("#patch [name=reason]", "One word");
    await marker.click(marker.button("Regrade"));
    await marker.sees(".listing .patched", "cat");
    assert.equal(server.results()["Coder D"].score, 20);
    await marker.click("#part-1 summary");
    await marker.click(marker.button("negative"));
    await marker.sees("#case-text", "Golden output");
  },

  async eachViewHasAnAddress(server) {
    const marker = await server.open();
    await marker.page.selectOption("#part", "Report");
    await marker.click("#files", { position: { x: 600, y: 500 } });
    await marker.press("j");
    await marker.isOn("Coder B");
    await marker.page.reload();
    await marker.sees("#title", "Coder B");
    await marker.look();
    assert.equal(await marker.page.locator(".part").count(), 1);
    await marker.press("1");
    await marker.click("#site a:text-is('Class')");
    await marker.sees("h1", "sum");
    await marker.page.goBack();
    await marker.sees("#title", "Coder B");
    await marker.page.goBack();
    await marker.sees("#title", "Coder A");
    assert.equal(pointsIn(server.results()["Coder B"], "Report"), 2);
    await marker.page.setViewportSize({ width: 375, height: 700 });
    await checkWidth(marker.page);
  },

  async hostileFilesStayInert(server) {
    const marker = await server.open();
    await marker.goTo("onerror");
    assert.match(await marker.text("#title"), /<img src=x/);
    await marker.page.evaluate(() => addEventListener("blur", () => Object.assign(window, { wasBlurred: true })));
    await marker.goTo("coder-c");
    assert.match(await marker.text(".markdown"), /<script>alert\(1\)/);
    assert.equal(await marker.page.locator("#files script, #files a, .markdown [style]").count(), 0);
    const images = await marker.page.locator(".markdown img").evaluateAll((all) => all.map((image) => image.src));
    assert.equal(images.length, 1);
    await marker.page.waitForSelector("iframe[src^='blob:']");
    // As the viewer of a damaged PDF does, sooner or later.
    await marker.page.evaluate(() => document.querySelector("iframe").contentWindow.focus());
    await marker.page.waitForFunction(() => window.wasBlurred && document.activeElement.id === "files");
    for (const address of [images[0], `${server.address}code/coder-c.html`]) await marker.page.goto(address);
  },
});
