// For `make bench`: the milliseconds from a key to the frame that shows the next student, one to a line.
import { args, finish, newPage } from "./support.mjs";

const [address, students] = args;
const page = await newPage(() => true);
await page.goto(address);
await page.waitForSelector("#finish");
await page.evaluate(() => {
  let pressed = 0;
  addEventListener("keydown", (event) => {
    pressed = event.timeStamp;
  }, true);
  // A task that a frame's callback starts runs once that frame is painted.
  document.addEventListener("opened", () => requestAnimationFrame(() => setTimeout(() => window.drawn(performance.now() - pressed))));
});
let drawn;
await page.exposeFunction("drawn", (time) => drawn(time));
for (let student = 0; student < Number(students); student += 1) {
  await page.keyboard.press("p");
  await page.keyboard.type("4\n", { delay: 30 });
  await page.waitForSelector("#status:text-is('Saved')");
  const time = new Promise((resolve) => {
    drawn = resolve;
  });
  await page.keyboard.press("f");
  console.log(await time);
}
await finish();
