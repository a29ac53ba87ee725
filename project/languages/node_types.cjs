// Stands in for `tsc` where it only checks types. It reads the same program, but checks only the files that a change
// reaches. Whenever those do not plainly pass, tsc itself runs and has the last word.
// The arguments are those files, then --, then tsc's command.
"use strict";
const { spawnSync } = require("child_process");
const { createRequire } = require("module");
const path = require("path");

const end = process.argv.indexOf("--");
const reached = process.argv.slice(2, end);
const [command, ...args] = process.argv.slice(end + 1);

function reachedFilesPass() {
  const ts = createRequire(path.resolve("package.json"))("typescript");
  const { options } = ts.parseCommandLine(args);
  const project = path.resolve(options.project || ".");
  const settings = project.endsWith(".json") ? project : path.join(project, "tsconfig.json");
  const config = ts.getParsedCommandLineOfConfigFile(settings, options, ts.sys);
  const program = ts.createProgram({
    rootNames: config.fileNames,
    options: config.options,
    projectReferences: config.projectReferences,
  });
  // What a file declares globally, or adds to another module, is seen by files that do not import it.
  const isSelfContained = (file) => ts.isExternalModule(file) && !/\bdeclare\s+(global|module)\b/.test(file.text);
  const files = reached.map((name) => program.getSourceFile(name)).filter(Boolean);

  return (
    !config.errors.length &&
    files.every(isSelfContained) &&
    files.every((file) => !ts.getPreEmitDiagnostics(program, file).length)
  );
}

let passed = false;
try {
  passed = reachedFilesPass();
} catch (error) {
  // This release of TypeScript has another interface.
}
if (!passed) process.exitCode = spawnSync(command, args, { stdio: "inherit" }).status === 0 ? 0 : 1;
