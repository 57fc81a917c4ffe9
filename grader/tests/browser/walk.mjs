// Two markers work at random on the same few students, while the server is slow, loses answers and is
// killed. Each notes what they meant, once the page says "Saved". The store must hold just that.
import assert from "node:assert/strict";
import { play, pointsIn, sleep } from "./desk.mjs";

const SEED = Number(process.env.WALK_SEED ?? 28);
const STEPS = Number(process.env.WALK_STEPS ?? 36);
const FULL = { Style: 5, Report: 4, Extra: 0 };
// They share Style, each with an item of their own. So the order of their actions changes nothing.
const HANDS = {
  first: { item: "No comments", deduct: 1, part: "Report", most: 4 },
  second: { item: "Magic numbers", deduct: 0.5, part: "Extra", most: 2 },
};

function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

// Returns what the marker meant, by the student's name.
async function walk(marker, name, random) {
  const hand = HANDS[name];
  const meant = {};
  let own;
  const look = async () => {
    await marker.look();
    const student = await marker.text("#title");
    meant[student] ??= { hasItem: false, comments: [], bonus: 0 };
    own = meant[student];
  };
  const toggled = async (press) => {
    await press();
    own.hasItem = !own.hasItem;
  };
  const steps = [
    () => toggled(() => marker.click(marker.item(hand.item))),
    () => toggled(async () => marker.press(await marker.item(hand.item).getAttribute("aria-keyshortcuts"))),
    async () => {
      own.score = random(hand.most * 2 + 1) / 2;
      await marker.score(hand.part, String(own.score));
      await (random(2) ? marker.press("Enter") : steps[0]());
    },
    async () => {
      own.comments.push(`${name} finds ${random(1e6)}`);
      await marker.press("c");
      await marker.type(own.comments.at(-1));
      await marker.press("Escape");
    },
    async () => {
      const points = random(2) + 1;
      own.bonus += points;
      await marker.fill("b", `From ${name}`, String(points));
    },
    async () => {
      await marker.press("c");
      await marker.type("A slip");
      await marker.press("Escape", "u");
      await marker.sees("#alert", "Undid a comment");
    },
    async () => {
      await marker.goTo(`coder-${"ab"[random(2)]}`);
      await look();
    },
    async () => {
      await marker.idle();
      await marker.page.reload();
      await marker.page.waitForSelector("#finish");
      await look();
    },
  ];
  await marker.goTo("coder-a");
  await look();
  for (let step = 0; step < STEPS; step += 1) {
    // A page cannot be loaded while the server is away.
    await steps[random(step < STEPS / 2 ? steps.length : steps.length - 1)]();
    await sleep(random(150));
  }
  await steps[1]();
  await marker.saved();
  return meant;
}

await play({
  async walk(server) {
    const chance = randomFrom(SEED);
    const lag = () => (chance(25) === 0 ? -1 : chance(200));
    const markers = { first: await server.open({ lag }), second: await server.open({ name: "second", lag }) };
    const walks = Object.entries(markers).map(([name, marker], place) => walk(marker, name, randomFrom(SEED * 3 + place + 1)));
    const [byFirst, bySecond] = await Promise.all(walks);

    // Then the server is killed while one finishes a student, and the other types a score there.
    const { first, second } = markers;
    for (const marker of [first, second]) await marker.goTo("coder-b");
    await second.score("Extra", "2");
    await second.press("Enter");
    await second.saved();
    await first.press("f");
    await server.kill();
    await second.score("Extra", "1");
    await second.press("Enter");
    await server.start();
    for (const marker of [first, second]) await marker.saved();
    bySecond["Coder B"] = { ...bySecond["Coder B"], score: 1 };

    for (const [student, result] of Object.entries(server.results())) {
      const meant = { first: byFirst[student] ?? {}, second: bySecond[student] ?? {} };
      const unmarked = student === "Coder B" ? FULL : {};
      const given = Object.keys(HANDS).filter((name) => meant[name].hasItem);
      const expected = {
        Style: given.length > 0 ? given.reduce((left, name) => left - HANDS[name].deduct, FULL.Style) : unmarked.Style,
        Report: meant.first.score ?? unmarked.Report,
        Extra: meant.second.score ?? unmarked.Extra,
        comments: Object.values(meant).flatMap((it) => it.comments ?? []).sort(),
        bonuses: Object.entries(meant).flatMap(([name, it]) => (it.bonus ? [{ name: `From ${name}`, points: it.bonus }] : [])),
        holds: [],
      };
      const stored = {
        ...Object.fromEntries(Object.keys(FULL).map((part) => [part, pointsIn(result, part)])),
        comments: result.comment?.split("\n").sort() ?? [],
        bonuses: result.bonuses ?? [],
        holds: result.holds,
      };
      assert.deepEqual(stored, expected, `${student}, with WALK_SEED=${SEED}: ${JSON.stringify([stored, expected])}`);
    }
  },
});
