// Whether the marker had seen the student on the screen when they pressed a key or a button.
//
// A busy browser paints late, and hands keys over late. So the time runs from the paint to the press,
// and not from one script to another.

/** A press that comes sooner after a student was painted may have been meant for the one before. */
const GLANCE_MS = 500;

let drawing = { askedAt: 0, paintedAt: Infinity };
let pressedAt = 0;

/** Another student is being drawn.
 * @param {number} askedAt when the server was asked for them */
export function startGlance(askedAt) {
  const mine = { askedAt, paintedAt: Infinity };
  drawing = mine;
  // A task that a frame's callback starts runs once that frame is painted.
  requestAnimationFrame(() => setTimeout(() => {
    mine.paintedAt = performance.now();
  }));
}

/** @param {boolean} needsGlance without it, any time after the paint will do
 * @returns {boolean} */
export function isTooSoon(needsGlance) {
  return pressedAt < drawing.paintedAt + (needsGlance ? GLANCE_MS : 0);
}

/** After a long wait, the marker cannot tell when the student will show.
 * @returns {boolean} */
export function wasSlowToShow() {
  return drawing.paintedAt - drawing.askedAt > GLANCE_MS;
}

for (const type of ["keydown", "click"]) {
  addEventListener(type, (event) => {
    // On iOS, a key's time is 0.
    pressedAt = event.timeStamp || performance.now();
  }, true);
}
