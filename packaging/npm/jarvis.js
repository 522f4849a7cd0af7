#!/usr/bin/env node
// The `jarvis` command of the npm package: it starts the binary in this platform's package.
// Hooks and timers start that binary themselves.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const platforms = require("./platforms.json");

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/**
 * Exits as jarvis does when it cannot judge. An agent would take 2 as an order to go on working.
 * @param {string} cause
 * @param {string} remedy
 * @returns {never}
 */
function fail(cause, remedy) {
  console.error(`error: ${cause}\nhint: ${remedy}`);
  process.exit(process.argv.includes("agent-hook") ? 1 : 2);
}

/**
 * The packages for this machine, best first. Older package managers install those of both C libraries.
 * @returns {string[]}
 */
function packageNames() {
  const names = Object.values(platforms)
    .filter(({ os, cpu }) => os === process.platform && cpu === process.arch)
    .map(({ name }) => name)
    .sort();
  const hasMusl = ["x86_64", "aarch64"].some((cpu) => existsSync(`/lib/ld-musl-${cpu}.so.1`));
  return hasMusl ? names.reverse() : names;
}

/** @returns {string} */
function findBinary() {
  const names = packageNames();
  if (names.length === 0) {
    fail(
      `jarvis has no binary for ${process.platform} on ${process.arch}`,
      "it runs on Linux, WSL included, and on macOS; for another processor, build it with cargo",
    );
  }
  for (const name of names) {
    try {
      return require.resolve(`${name}/bin/jarvis`);
    } catch {
      continue;
    }
  }
  return fail(
    `the package ${names[0]}, which holds the jarvis binary, is not installed`,
    "install again with optional dependencies (`npm install --include=optional`); " +
      "if node_modules or the lockfile was made on another platform, remove it first",
  );
}

const binary = findBinary();
// Before the child starts, so that no signal can end this process and leave the child running.
for (const signal of PASSED_ON) {
  process.on(signal, () => child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "install jarvis-git again"));
child.on("exit", (code, signal) => {
  if (signal === null) {
    process.exit(code ?? 2);
  }
  // The exit code serves for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
