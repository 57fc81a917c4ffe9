// Several markers on one server, and the pages around marking.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { play, pointsIn } from "./desk.mjs";
import { checkAccessibility, checkWidth } from "./support.mjs";

async function twoOnOneStudent(server) {
  const [first, second] = [await server.open(), await server.open({ name: "second" })];
  await second.isOn("Coder B");
  await second.press("k");
  await second.isOn("Coder A");
  await second.sees("#company", "Also open here: first");
  await first.sees("#company", "Also open here: second");
  return [first, second];
}

await play({
  async theSameItemTwiceIsGivenOnce(server) {
    const [first, second] = await twoOnOneStudent(server);
    await first.press("1");
    await second.page.waitForSelector("[aria-pressed=true]");
    await second.press("1");
    await second.sees("#alert", "Another marker has just given");
    await second.saved();
    await first.press("u");
    await first.sees("#alert", "Not undone");
    assert.equal(pointsIn(server.results()["Coder A"], "Style"), 4);

    const place = await second.page.locator("#finish").boundingBox();
    await first.fill("i", "Long lines", "1");
    await second.sees("#new-items", "Long lines");
    assert.deepEqual(await second.page.locator("#finish").boundingBox(), place);
    await first.click(first.button("Edit: Magic numbers"));
    await first.page.fill("#item [name=text]", "Magic numbers, ".repeat(9));
    await first.press("Enter");
    await first.click(first.button("Edit: No comments"));
    await first.click(first.button("Delete it for everyone"));
    await second.sees(".item", "has deleted this item");
    assert.deepEqual(await second.page.locator("#finish").boundingBox(), place);
    await first.press("u");
    await first.sees("#alert", 'Undid the deletion of the item "No comments".');

    await first.fill("d", "Untidy", "1");
    await second.sees("#entered", "Untidy");
    await second.fill("d", "untidy", "1");
    await second.sees("#deduct .error", "first has just entered 1");
    await second.press("Enter");
    await second.sees("#alert", "is now 2 in all");
    await second.press("j");
    await second.isOn("Coder B");
    assert.deepEqual(await second.page.locator(".item kbd").allTextContents(), ["1", "2", "4", "3"]);
  },

  async aScoreOverAnothersIsAConflict(server) {
    const [first, second] = await twoOnOneStudent(server);
    await first.score("Style", "4");
    await first.press("Enter");
    await second.sees("#hint-1", "by first");
    assert.doesNotMatch(await second.text("#hint-1"), /\dZ/);
    await second.score("Style", "3");
    await second.press("Enter");
    await second.sees("#alert", "first has just set Style to 4");
    await first.sees(".problem", /4 \(by first.*3 \(by second/s);
    await checkAccessibility(first.page);
    await second.press("f");
    await second.sees("#alert", "conflict");
    await second.press("s");
    await second.type("conflict");
    await second.sees("#students", "Coder A");
    assert.equal(await second.page.locator("#students li:visible").count(), 1);
    await checkAccessibility(second.page);
    await first.click(first.button("Keep this").last());
    await first.saved();
    assert.equal(pointsIn(server.results()["Coder A"], "Style"), 3);
  },

  async theClassIsSplitMarkedAndExported(server) {
    const lead = await server.open({ path: "team" });
    const rows = lead.page.locator(".share");
    await rows.nth(0).getByRole("textbox").fill("first");
    await rows.nth(0).getByLabel("Morning").check();
    await lead.click(lead.button("Save the split"));
    await lead.sees(".error", 'nobody has Style in section "Evening"');
    await rows.nth(1).getByRole("textbox").fill("Second");
    await lead.click(lead.button("Save the split"));
    await lead.sees("#progress", /first\s*0 of 3.*Second\s*0 of 3/s);

    const second = await server.open({ name: "second" });
    await second.press("n");
    for (const name of ["Coder D", "Coder E", /Coder F/]) {
      await second.sees("#title", name);
      await second.look();
      await second.press("1", "f");
      await second.saved();
    }
    await second.sees("#left", "All 3 marked");
    await lead.sees("#progress", /Second\s*3 of 3/);

    await lead.click("#site a:text-is('Export')");
    await lead.click(lead.button("Export"));
    await lead.sees(".error", "points are pending for 3 students");
    await lead.page.getByLabel("Leave out").check();
    const download = lead.page.waitForEvent("download");
    await lead.click(lead.button("Export"));
    const upload = readFileSync(await (await download).path(), "utf8");
    assert.equal(upload, server.run("export", "canvas", server.folder, "--final-only"));
    assert.match(upload, /coder-d,Evening,18/);
  },

  async aHoldIsSettledWithNamesHidden(server) {
    const marker = await server.open();
    await marker.press("1");
    await marker.saved();
    server.run("batch", "sum", "later", "--out", server.folder, "--roster", "roster.csv", "--no-explain");
    await marker.click("#hide");
    await marker.sees("#title", /^Student \d$/);
    const links = await marker.page.locator("#site a, #facts a").evaluateAll((all) => all.map((link) => link.href));
    await marker.page.setViewportSize({ width: 375, height: 700 });
    for (const link of new Set([marker.page.url(), ...links])) {
      await marker.page.goto(link);
      await marker.page.waitForSelector("body:not([aria-busy]) h1");
      assert.doesNotMatch(`${link} ${await marker.page.title()} ${await marker.page.textContent("main")}`, /coder/i);
      await checkAccessibility(marker.page);
      await checkWidth(marker.page);
    }
    await marker.click("#site a:text-is('Holds')");
    await marker.sees(".card", "resubmitted after it was marked");
    await marker.click(marker.button("Accept the grade as it stands"));
    await marker.sees("main", "No grade is held");
    assert.deepEqual(server.results()["Coder A"].holds, []);
  },
});
