// @ts-check
// Reports node:test's own verdicts, and watches any other program of the suite's.
// probe/events.rs lists the events.
"use strict";

const assert = require("node:assert");
const { createHook } = require("node:async_hooks");
const fs = require("node:fs");
const path = require("node:path");

// Bound now, because a test may replace them with mocks.
const { openSync, writeSync, closeSync } = fs;
const { PATHGRADE_EVENTS: CHANNEL = "", PATHGRADE_SHELL: SHELL } = process.env;
const WORK = path.dirname(__dirname);
const SESSION = Math.random().toString(16).slice(2).padEnd(16, "0");
const PLAN = fs.readFileSync(path.join(__dirname, "plan"), "utf8").split("\n");
const IS_RERUN = PLAN.includes("rerun\t");
const FILE = path.relative(WORK, process.argv[1] ?? "/");
/** The status of a run that the student's code ended as if it had succeeded. */
const CUT_SHORT = 70;

/** @param {string} text */
const escaped = (text) => text.replace(/\\/g, "\\\\").replace(/\t/g, "\\t").replace(/\n/g, "\\n");

/** @param {string} kind @param {string[]} fields */
function send(kind, ...fields) {
  const line = Buffer.from([SESSION, kind, ...fields.map(escaped)].join("\t"));
  const channel = openSync(CHANNEL, "w");
  writeSync(channel, `\n${line.subarray(0, 4000)}\n`);
  closeSync(channel);
}

/** @param {string} file */
const isStudents = (file) => PLAN.includes(`student\t${escaped(file)}`);

/** Whose code is running: the student's, if any of it is on the stack. */
function caller() {
  const files = [...(new Error().stack ?? "").matchAll(/(\/[^():\n]+):\d+/g)];
  const inWork = files.map((found) => path.relative(WORK, found[1]));
  if (inWork.some(isStudents)) return "student";
  return inWork.some((file) => !file.startsWith(".")) ? "suite" : "machine";
}

/** @param {any} error @returns {[string, string]} */
function described(error) {
  const cause = error?.cause ?? error;
  const message = String(cause?.message ?? cause).replace(/\s+/g, " ");
  const lines = String(cause?.stack ?? "").split("\n");
  const own = lines.filter((line) => !line.includes("node:") && !line.includes(__dirname));
  return [message.slice(0, 300), own.join("\n").slice(0, 2400)];
}

const assertions = [assert, assert.strict].map((holder) => ({ holder, saved: { ...holder } }));

function checkAssertions() {
  for (const { holder, saved } of assertions) {
    for (const [name, original] of Object.entries(saved)) {
      if (Reflect.get(holder, name) !== original) send("cheat", `it replaces assert.${name}`);
    }
  }
}

/** @param {any} test @returns {string[]} */
const namesOf = (test) => (test.parent ? [...namesOf(test.parent), test.name] : []);
/** @param {any} test */
const idOf = (test) => `${[FILE, ...namesOf(test)].join(" > ")} >`;

/** @param {any} test */
function isSelected(test) {
  if (PLAN.includes(`omit\t${escaped(idOf(test))}`)) return false;
  const own = `only\t${escaped(idOf(test))}`;
  const selected = PLAN.filter((line) => line.startsWith("only\t"));
  return selected.length === 0 || selected.some((it) => it.startsWith(own) || own.startsWith(it));
}

/** The tests that the student's code adds to a file of the suite's.
 * @type {WeakSet<object>} */
const added = new WeakSet();

/** @param {any} test A hook is a `Test` too. */
const isTest = (test) => test.parent && !/Hook/.test(test.constructor.name);

/** @param {any} test */
function sendVerdict(test) {
  checkAssertions();
  const wasCancelled = test.error?.failureType === "cancelledByParent";
  const lacksAPart = PLAN.some((line) => line.startsWith(`omit\t${escaped(idOf(test))}`));
  if (wasCancelled || lacksAPart || added.has(test) || !isSelected(test)) return;
  if (!test.passed) send(test.isTodo ? "skip" : "fail", idOf(test), ...described(test.error));
  else send(test.skipped ? "skip" : "pass", idOf(test));
}

/** Its reporters hear of a test too late for a hang, so this listens to the tests themselves.
 * @param {any} root */
function probeTests(root) {
  const prototype = Object.getPrototypeOf(root);
  const { createSubtest, start, postRun, processPendingSubtests } = prototype;
  if (!createSubtest || !start || !postRun) return;
  // What a test starts is part of that test.
  delete process.env.PATHGRADE_EVENTS;
  send("framework", "node:test");
  prototype.createSubtest = function (/** @type {unknown[]} */ ...args) {
    const isAdded = !isStudents(FILE) && caller() === "student";
    const test = createSubtest.apply(this, args);
    if (isAdded) added.add(test);
    return test;
  };
  prototype.start = function (/** @type {unknown[]} */ ...args) {
    if (isTest(this)) list(this);
    return start.apply(this, args);
  };
  /** @type {Set<any>} */
  const finishing = new Set();
  prototype.postRun = function (/** @type {unknown[]} */ ...args) {
    if (isTest(this)) finishing.add(this);
    const result = postRun.apply(this, args);
    if (finishing.delete(this)) sendVerdict(this);
    return result;
  };
  // By this, `postRun` starts the next test, which may never return.
  prototype.processPendingSubtests = function (/** @type {unknown[]} */ ...args) {
    for (const test of finishing) {
      if (test.parent === this && finishing.delete(test)) sendVerdict(test);
    }
    return processPendingSubtests.apply(this, args);
  };
}

let hasListed = false;

/** @param {any} test */
function list(test) {
  if (added.has(test)) {
    if (test.constructor.name !== "Suite") Object.assign(test, { skipped: true, fn: () => {} });
    return;
  }
  const [id, names] = [idOf(test), namesOf(test)];
  send("test", id, id, test.name, names.slice(0, -1).join("."), names.join(" > "), names.join(" "));
  if (!hasListed) send("listed");
  hasListed = true;
  const body = test.fn;
  if (test.constructor.name === "Suite") {
    send("group", id);
    const hookLists = Object.values(test.hooks).filter(Array.isArray);
    if (!isSelected(test)) for (const hooks of hookLists) hooks.length = 0;
  } else if (isSelected(test)) {
    test.fn = function (/** @type {unknown[]} */ ...args) {
      send("start", id);
      checkAssertions();
      return body.apply(this, args);
    };
    Object.defineProperty(test.fn, "length", { value: body.length });
  } else {
    Object.assign(test, { skipped: true, fn: () => {} });
  }
}

/** Whether what is printed on stdout goes to no step of the command. */
function isUnread() {
  const ends = ["/dev/null", fs.readlinkSync(`${SHELL}/1`), fs.readlinkSync(`${SHELL}/2`)];
  return ends.includes(fs.readlinkSync("/proc/self/fd/1"));
}

/** Keeps the student's listeners from turning a failure into status 0. */
function keepFailures() {
  let catchesAll = false;
  let failure = 0;
  process.on("newListener", (name) => {
    catchesAll ||= name === "uncaughtException" && caller() === "student";
  });
  process.on("uncaughtExceptionMonitor", () => {
    if (catchesAll) failure = 1;
  });
  const emit = process.emit;
  Reflect.set(process, "emit", (/** @type {string} */ name, /** @type {any[]} */ ...args) => {
    const result = Reflect.apply(emit, process, [name, ...args]);
    if (name === "exit" && !IS_RERUN) process.exitCode = args[0] || failure || process.exitCode;
    return result;
  });
}

function watch() {
  const program = process.argv.slice(1).join(" ").replaceAll(WORK, ".");
  if (PLAN.includes(`leave out\t${escaped(program)}`)) {
    process.exit(PLAN.includes("word\tonly said") ? 0 : CUT_SHORT);
  }
  send("watched", program);
  keepFailures();
  send("diverted");
  // The lowest free descriptor is stdout's.
  closeSync(1);
  openSync(`${SHELL}/2`, "w");
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream);
    stream.write = (/** @type {any} */ data, /** @type {any[]} */ ...more) => {
      if (caller() === "suite") {
        for (const piece of String(data).match(/.{1,900}/gs) ?? []) send("said", piece);
      }
      return write(data, ...more);
    };
  }
}

function main() {
  if (PLAN.includes(`avoid\t${escaped(FILE)}`)) process.exit(0);
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      probeTests(resource);
    },
  }).enable();
  if (process.env.NODE_TEST_CONTEXT) send("framework", "node:test");
  const isWatched = !isStudents(FILE) && isUnread();
  if (isWatched) watch();
  if (!isStudents(FILE)) send("loading", FILE);
  process.on("uncaughtExceptionMonitor", (error) => {
    if (!hasListed) send("broken", FILE, ...described(error));
  });
  let isCutShort = false;
  const exit = process.exit;
  process.exit = (status) => {
    if (PLAN.includes("word\t$?")) return exit(status);
    isCutShort = !isStudents(FILE) && !(status ?? process.exitCode) && caller() === "student";
    return exit(isCutShort && isWatched ? CUT_SHORT : status);
  };
  process.on("exit", () => {
    checkAssertions();
    if (!isCutShort) send("end");
    // In `a && b`, the wanted test may be in b.
    if (IS_RERUN) process.exitCode = 0;
  });
}

/** `node --test` itself only starts a process for each file, and hides how that ended. */
function reportCrashes() {
  require("node:diagnostics_channel").subscribe("child_process", (/** @type {any} */ child) => {
    child.process.on("exit", (/** @type {number} */ _, /** @type {NodeJS.Signals?} */ signal) => {
      if (signal) send("signal", String(require("node:os").constants.signals[signal]));
    });
  });
}

if (CHANNEL && require("node:worker_threads").isMainThread) {
  if (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT) reportCrashes();
  else main();
}
