// Node loads this file first in each process of a suite, through NODE_OPTIONS. Where the process is a test runner,
// it asks the runner to write a report beside this file, in Jest's JSON. It leaves every other process alone.
"use strict";
const fs = require("fs");
const path = require("path");

const report = path.join(__dirname, `node-${process.hrtime().join("-")}.json`);
const args = process.argv.slice(2);
const given = (pattern) => args.some((word) => pattern.test(word));

// Hides this file from the tests, so that a runner that a test starts is not counted.
function withdraw() {
  const rest = process.env.NODE_OPTIONS.replace(`--require ${__filename}`, "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

function addFlags(...flags) {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
  withdraw();
}

function save(tests) {
  const testResults = tests.map(({ file, ...test }) => ({ name: file, assertionResults: [test] }));
  fs.writeFileSync(report, JSON.stringify({ testResults }));
}

// Mocha takes only one reporter, which must stay the project's, so this listens to the runner's events.
function listenToMocha(folder) {
  const { Runner } = require(folder);
  const statuses = { pass: "passed", fail: "failed", pending: "skipped" };
  const emit = Runner.prototype.emit;
  const tests = [];

  Runner.prototype.emit = function (event, test) {
    if (event === "start" && process.env.NODE_OPTIONS) withdraw();
    if (event === "end") save(tests);
    if (statuses[event]) tests.push({ file: test.file, title: test.fullTitle(), status: statuses[event] });
    return emit.apply(this, arguments);
  };
}

// Node has read its flags by now, so it takes a second process to add a reporter.
function restartNodeTest() {
  const count = (pattern) => process.execArgv.filter((word) => pattern.test(word)).length;
  const flags = [`--test-reporter=${__filename}`, "--test-reporter-destination=stdout"];
  const usual = parseInt(process.versions.node) < 23 ? "tap" : "spec";

  if (!count(/^--test-reporter(=|$)/)) flags.push(`--test-reporter=${usual}`);
  if (!count(/^--test-reporter-destination/)) flags.push("--test-reporter-destination=stdout");
  withdraw();
  const all = [...flags, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = require("child_process").spawnSync(process.execPath, all, { stdio: "inherit" });
  process.exit(status === null ? 1 : status);
}

// Node passes a file that exits with status 0 and reports no test. That is right for a plain script, but a file that
// loads node:test has then ended before its tests ran, or has none.
function reportedNothing({ name, file, nesting }) {
  if (nesting || !file || path.resolve(name) !== file) return false;
  try {
    return /["']node:test["']/.test(fs.readFileSync(file, "utf8"));
  } catch (error) {
    return false;
  }
}

// The reporter of `node --test`. A test starts before its subtests and ends after them.
module.exports = async function* (events) {
  const tests = [];
  const titles = [];

  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { type: kind, error } = data.details;
    const skipped = data.skip || data.todo || (type === "test:pass" && reportedNothing(data));
    const status = skipped ? "skipped" : type === "test:pass" ? "passed" : "failed";

    if (kind === "suite" && (status === "passed" || (error && error.failureType === "subtestsFailed"))) continue;
    tests.push({ file: data.file, ancestorTitles: titles.slice(0, data.nesting), title: data.name, status });
  }
  save(tests);
};

function attach() {
  const options = process.env.NODE_OPTIONS || "";

  if (!options.includes(__filename) || options.includes("--test-reporter")) return;
  if (process.execArgv.includes("--test")) {
    if (process.allowedNodeEnvironmentFlags.has("--test-reporter")) restartNodeTest();
    return;
  }
  const program = fs.realpathSync(process.argv[1]);
  const mocha = /^(.*\/node_modules\/mocha)\/(bin\/|lib\/cli\/)/.exec(program);

  if (mocha) listenToMocha(mocha[1]);
  if (given(/^--(json|output-?file|list-?tests|show-?config)|^(list|bench)$/i)) return;
  if (/\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program))
    addFlags("--json", `--outputFile=${report}`);
  if (/\/node_modules\/vitest\/vitest\.mjs$/.test(program))
    addFlags(...(given(/^--reporter/) ? [] : ["--reporter=default"]), "--reporter=json", `--outputFile.json=${report}`);
}

try {
  attach();
} catch (error) {
  // The suite then runs as it would have, and its output is read instead.
}
