// Starts `jarvis lsp`, which does all the work. One server serves every folder of the window.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns, so that two quick restarts leave one server. */
let turn = Promise.resolve();

/** @returns {Promise<void>} */
async function start() {
  const settings = vscode.workspace.getConfiguration("jarvis");
  const command = settings.get("path", "jarvis");
  const starting = new LanguageClient(
    "jarvis",
    "jarvis",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: { draftLevel: settings.get("draftLevel", "hint") },
    },
  );
  try {
    await starting.start();
    client = starting;
  } catch (error) {
    void vscode.window.showErrorMessage(
      `Cannot start "${command} lsp": ${String(error)}. Install jarvis, or name it in the setting jarvis.path.`,
    );
  }
}

/** @returns {Promise<void>} */
async function stop() {
  const running = client;
  client = undefined;
  await running?.dispose();
}

/** @returns {Promise<void>} */
function restart() {
  turn = turn.then(stop).then(start, start);
  return turn;
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("jarvis.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("jarvis")) void restart();
    }),
  );
  return restart();
}

/** @returns {Promise<void>} */
function deactivate() {
  return turn.then(stop);
}

module.exports = { activate, deactivate };
