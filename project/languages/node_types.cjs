// Stands in for `tsc` where it only checks types. It reads the same program, but checks only the changed files and
// those that depend on them. Whenever those do not plainly pass, tsc itself runs and has the last word.
// The arguments are the changed files, then --, then tsc's command.
"use strict";
const { spawnSync } = require("child_process");
const { createRequire } = require("module");
const path = require("path");

const end = process.argv.indexOf("--");
const changed = new Set(process.argv.slice(2, end));
const [command, ...args] = process.argv.slice(end + 1);

function reachedFilesPass() {
  const ts = createRequire(path.resolve("package.json"))("typescript");
  const { options } = ts.parseCommandLine(args);
  const project = path.resolve(options.project || ".");
  const settings = project.endsWith(".json") ? project : path.join(project, "tsconfig.json");
  const config = ts.getParsedCommandLineOfConfigFile(settings, options, ts.sys);
  const builder = ts.createIncrementalProgram({
    rootNames: config.fileNames,
    options: config.options,
    projectReferences: config.projectReferences,
  });
  const program = builder.getProgram();
  const importsOf = (file) =>
    ts
      .preProcessFile(file.text, true, true)
      .importedFiles.map(({ fileName }) => ts.resolveModuleName(fileName, file.fileName, config.options, ts.sys))
      .map(({ resolvedModule }) => resolvedModule && program.getSourceFile(resolvedModule.resolvedFileName))
      .filter(Boolean);
  // What a file declares globally, or adds to another module, is seen by files that do not import it.
  const isSelfContained = (file) => ts.isExternalModule(file) && !/\bdeclare\s+(global|module)\b/.test(file.text);
  // The builder takes a file with globals to depend on all others, so it is asked about that file's imports.
  const isReached = (file) =>
    changed.has(file.fileName) ||
    (isSelfContained(file) ? [file] : importsOf(file)).some((each) =>
      builder.getAllDependencies(each).some((name) => changed.has(name)),
    );
  const reached = program.getSourceFiles().filter((file) => !file.fileName.includes("/node_modules/") && isReached(file));

  return (
    !config.errors.length &&
    reached.every(isSelfContained) &&
    reached.every((file) => !ts.getPreEmitDiagnostics(program, file).length)
  );
}

let passed = false;
try {
  passed = reachedFilesPass();
} catch (error) {
  // This release of TypeScript has another interface.
}
if (!passed) process.exitCode = spawnSync(command, args, { stdio: "inherit" }).status === 0 ? 0 : 1;
