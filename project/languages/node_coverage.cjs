// Records which added lines Node executes; project/coverage.h describes the files that it reads and writes.
//
// Node loads this file first in each process and worker, through NODE_OPTIONS. It sets a breakpoint on each added line
// that has not run yet, and removes it at its first hit. So unchanged files run at full speed, a worker may be killed
// at any time, and V8's own counters are left to the project's c8 or --coverage.
//
// Run as a program after the command, it finds the executable lines of the files that nothing loaded.
"use strict";
const { appendFileSync, closeSync, constants, existsSync, openSync, readFileSync, renameSync, writeFileSync, writeSync } =
  require("fs");
const { SourceMap, createRequire, stripTypeScriptTypes } = require("module");
const { basename, dirname, resolve } = require("path");
const { fileURLToPath } = require("url");
// Tests may replace these.
const { parse, stringify } = JSON;

// Jest and Vitest put a module inside a function that opens on its first line, and their source maps leave that out.
const WRAPPER = /^(?:\(\{"Object\.<anonymous>":function\([^)]*\)\{|'use strict';async \([^)]*\)=>\{\{)/;
// A line of nothing but brackets, or a comment.
const NO_CODE = /^[\s(){}[\];,]*(?:$|\/\/|\/\*(?!.*\*\/\s*\S))/;

function attempt(action, otherwise) {
  try {
    return action();
  } catch (error) {
    return otherwise;
  }
}

const readText = (path) => readFileSync(path, "utf8").replace(/^\uFEFF/, "");
const splitLines = (text) => text.split(/\r?\n/);

// A changed file.
class Source {
  constructor(row) {
    const [number, ranges, path] = row.split("\t");

    this.path = path;
    this.output = `${__dirname}/out/${number}`;
    this.ranges = ranges.split(" ").map((range) => range.split("-").map(Number));
    this.breakpoints = new Map(); // by line
  }

  get text() {
    return this.content || (this.content = readText(this.path));
  }

  adds(line) {
    return this.ranges.some(([first, last]) => first <= line && line <= last);
  }

  marks() {
    return attempt(() => readFileSync(`${this.output}.ran`), []);
  }

  mark(line, value = 1) {
    const file = openSync(`${this.output}.ran`, constants.O_WRONLY | constants.O_CREAT);

    writeSync(file, Uint8Array.of(value), 0, 1, line);
    closeSync(file);
  }

  noteCode(points) {
    const lines = new Set(points.map((point) => point.line));

    appendFileSync(`${this.output}.code`, `${[...lines].join(" ")}\n`);
  }

  giveUp() {
    appendFileSync(`${this.output}.code`, "?\n");
  }

  isFinished() {
    const marks = this.marks();

    return marks[0] && attempt(() => readText(`${this.output}.code`).split(/\s/).every((line) => marks[+line]), false);
  }
}

const [root, ...rows] = attempt(() => readText(`${__dirname}/wanted`), "").split("\n").filter(Boolean);
const sources = new Map(rows.map((row) => new Source(row)).map((source) => [source.path, source]));
let session;

// A session on the same thread answers at once.
function ask(method, parameters) {
  let failure, answer;

  session.post(method, parameters, (error, result) => ([failure, answer] = [error, result]));
  if (failure) throw failure;
  return answer;
}

function connect(listeners) {
  session = new (require("inspector").Session)();
  session.connect();
  for (const [event, listener] of Object.entries(listeners))
    session.on(event, ({ params }) => attempt(() => listener(params)));
  ask("Debugger.enable", { maxScriptsCacheSize: 0 });
}

const pathOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : url);
const isOwn = (path) => path.startsWith(`${root}/`) && !path.includes("/node_modules/");

// A script's source map, with the absolute paths of its sources; or null.
function readMap(url, path) {
  if (!url) return null;
  const inline = url.startsWith("data:");
  const place = inline ? path : resolve(dirname(path), decodeURI(pathOf(url)));
  const map = parse(inline ? Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString() : readText(place));
  const locate = (name) => resolve(dirname(place), pathOf(map.sourceRoot || ""), pathOf(name));

  return { ...map, sourceRoot: "", sources: map.sources.map(locate) };
}

// Whether each line of a script is the same line of the file. Node replaces types by spaces.
function keepsLines(code, source) {
  const made = splitLines(code);
  const typed = /\.[cm]?ts$/.test(source.path);

  return splitLines(source.text).every((line, i, all) => {
    if (made[i] === line || (i === 0 && line.startsWith("#!"))) return true;
    if (i === all.length - 1) return (made[i] || "").startsWith(line);
    return i < made.length && typed && made[i].length === line.length;
  });
}

// Gives a function from a place in the script to its line in the file, which is 0 for code that a compiler added.
function lineFinder(code, source, path, map) {
  if (path === source.path && keepsLines(code, source)) return (row) => row + 1;
  const content = (map.sourcesContent || [])[map.sources.indexOf(source.path)];

  if (!map.sources.includes(source.path) || (content && content.replace(/^\uFEFF/, "") !== source.text))
    throw new Error("the source map is of other text");
  const entries = new SourceMap(map);

  return (row, column) => {
    const entry = entries.findEntry(row, column);

    return entry.originalSource === source.path && entry.generatedLine === row ? entry.originalLine + 1 : 0;
  };
}

// Every place where V8 can stop in a script. It gives a limited number at a time.
function* placesIn({ scriptId, startLine }) {
  for (let start = { scriptId, lineNumber: Math.max(startLine, 0), columnNumber: 0 }; ; ) {
    const { locations } = ask("Debugger.getPossibleBreakpoints", { start });
    const last = locations[locations.length - 1];

    yield* locations;
    if (locations.length < 1000) return;
    start = { scriptId, lineNumber: last.lineNumber, columnNumber: last.columnNumber + 1 };
  }
}

// The places in a script that belong to the file's added lines.
function findPoints(script, source, path, map) {
  const { scriptSource } = ask("Debugger.getScriptSource", { scriptId: script.scriptId });
  const code = scriptSource.replace(WRAPPER, "");
  const indent = script.startColumn + scriptSource.length - code.length;
  const lineAt = lineFinder(code.replace(/^\uFEFF/, ""), source, path, map);
  const lines = splitLines(source.text);
  const points = [];

  for (const { lineNumber, columnNumber, type } of placesIn(script)) {
    const row = lineNumber - script.startLine;
    const column = row ? columnNumber : columnNumber - indent;
    const line = type === "return" || column < 0 ? 0 : lineAt(row, column);

    if (source.adds(line) && !NO_CODE.test(lines[line - 1] || "")) points.push({ line, lineNumber, columnNumber });
  }
  return points;
}

// Finding the points compiles the whole script, so the first process to meet it leaves them for the others.
function pointsOf(script, source, path, map) {
  const saved = `${__dirname}/${basename(source.output)}-${script.hash}.json`;

  if (existsSync(saved)) return parse(readText(saved));
  const points = findPoints(script, source, path, map);
  const draft = `${saved}.${process.pid}.${require("worker_threads").threadId}`;

  source.noteCode(points);
  writeFileSync(draft, stringify(points));
  renameSync(draft, saved);
  return points;
}

const owners = new Map(); // the file and line of each breakpoint

function watch(script, source, path, map) {
  source.mark(0);
  const marks = source.marks();

  for (const { line, lineNumber, columnNumber } of pointsOf(script, source, path, map)) {
    if (marks[line]) continue;
    const location = { scriptId: script.scriptId, lineNumber, columnNumber };
    // V8 may list a place twice, and then refuses the second breakpoint.
    const { breakpointId } = attempt(() => ask("Debugger.setBreakpoint", { location }), {});

    if (!breakpointId) continue;
    owners.set(breakpointId, { source, line });
    source.breakpoints.set(line, [...(source.breakpoints.get(line) || []), breakpointId]);
  }
}

// While a test replaces the file system, what has to be written waits for the end of the process.
const postponed = [];

function record(write) {
  try {
    write();
  } catch (error) {
    if (postponed.push(write) === 1) process.once("exit", () => postponed.forEach((late) => attempt(late)));
  }
}

function onPause({ hitBreakpoints = [] }) {
  for (const { source, line } of hitBreakpoints.map((id) => owners.get(id)).filter(Boolean)) {
    record(() => source.mark(line));
    for (const breakpointId of source.breakpoints.get(line) || []) ask("Debugger.removeBreakpoint", { breakpointId });
    source.breakpoints.delete(line);
  }
  ask("Debugger.resume");
}

const listed = new Set();

function listLoaded(path) {
  if (!listed.has(path)) record(() => appendFileSync(`${__dirname}/out/loaded`, `${path}\n`));
  listed.add(path);
}

// A package manager may install a copy of one of the project's own packages.
function isCopy(script, path) {
  const name = `/${basename(path)}`;

  return [...sources.values()].some((source) => source.path.endsWith(name) && source.text.length === script.length);
}

function onScript(script) {
  if (!script.url.startsWith("file:") && !script.url.startsWith("/")) return;
  const path = pathOf(script.url);

  if (!isOwn(path) && !sources.has(path)) {
    if (isCopy(script, path)) listLoaded(path);
    if (path.includes("/node_modules/")) return;
  }
  const map = attempt(() => readMap(script.sourceMapURL, path), null);
  const origins = map ? map.sources : [path];

  origins.filter(isOwn).forEach(listLoaded);
  for (const origin of new Set([path, ...origins])) {
    const source = sources.get(origin);

    try {
      if (source) watch(script, source, path, map);
    } catch (error) {
      record(() => source.giveUp());
    }
  }
}

// A child that is given variables of its own does not load this file, so what it runs is unknown.
function noticeChildren() {
  const children = require("child_process");
  const notice = (name, values) => {
    const { env } = values.find((value) => value && value.env) || {};
    const words = values.flat().filter((value) => typeof value === "string");

    if (!env || String(env.NODE_OPTIONS).includes(__filename)) return;
    if (name === "fork" || words.some((word) => /\bnode\b|\.[cm]?[jt]s\b/.test(word))) listLoaded("?");
    for (const source of sources.values())
      if (words.some((word) => word.includes(basename(source.path)))) source.giveUp();
  };

  for (const name of ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"])
    children[name] = new Proxy(children[name], {
      apply(target, self, values) {
        attempt(() => notice(name, values));
        return Reflect.apply(target, self, values);
      },
    });
}

// The project's own compilers, the quickest first. Each gives plain JavaScript and, if lines moved, a source map.
const compilers = [
  (text, path) => (/\.[cm]?js$/.test(path) ? { code: text } : null),
  (text, path) => {
    const loader = /\.[cm]?ts$/.test(path) ? "ts" : "tsx";
    const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };

    return load("esbuild", path).transformSync(text, { loader, sourcemap: true, target: "es2022", tsconfigRaw });
  },
  (text, path) => {
    const compilerOptions = { target: "es2022", module: "esnext", jsx: "react", sourceMap: true };
    const made = load("typescript", path).transpileModule(text, { fileName: path, compilerOptions });

    return { code: made.outputText, map: made.sourceMapText };
  },
  (text, path) => load("@babel/core", path).transformSync(text, { filename: path, sourceMaps: true }),
  (text) => ({ code: stripTypeScriptTypes(text) }),
];

// Loads a package that the project has, if only through its test runner.
function load(name, path) {
  const own = createRequire(path);

  for (const chain of [[], ["tsx"], ["vite"], ["vitest", "vite"]]) {
    const through = (from, link) => createRequire(from.resolve(`${link}/package.json`));
    const found = attempt(() => chain.reduce(through, own)(name));

    if (found) return found;
  }
  throw new Error(`${name} is not installed`);
}

// Compiles a script as CommonJS or else as a module, and does not run it.
async function compile(code, url) {
  const vm = require("vm");

  if (attempt(() => vm.compileFunction(code.replace(/^#!/, "//"), [], { filename: url }))) return;
  const unit = new vm.SourceTextModule(code, { identifier: url });

  // V8 announces a module as it is linked, even if its imports are then found wanting.
  await unit.link(() => new vm.SyntheticModule([], () => {})).catch(() => {});
}

// Notes the executable lines of a file that nothing loaded, with the first compiler that can read it.
async function survey(source, scripts) {
  for (const [number, compiler] of compilers.entries()) {
    const url = `survey:${source.output}:${number}`;

    try {
      const { code, map } = compiler(source.text, source.path);
      const mapping = { ...(typeof map === "string" ? parse(map) : map), sources: [source.path] };

      await compile(code, url);
      source.noteCode(findPoints(scripts.get(url), source, source.path, mapping));
      return source.mark(0, 0);
    } catch (error) {
      continue;
    }
  }
}

async function surveyAll() {
  const scripts = new Map();

  connect({ "Debugger.scriptParsed": (script) => scripts.set(script.url, script) });
  for (const source of sources.values())
    if (!existsSync(`${source.output}.code`) && /\.[cm]?[jt]sx?$/.test(source.path)) await survey(source, scripts);
}

// If this fails, the command runs as it would have, and nothing is measured.
attempt(() => {
  if (require.main === module) return surveyAll();
  if ([...sources.values()].every((source) => source.isFinished())) return;
  noticeChildren();
  connect({ "Debugger.scriptParsed": onScript, "Debugger.paused": onPause });
});
