const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async () => {
  const command = vscode.workspace.getConfiguration("charon").get("command");
  client = new LanguageClient("charon", "charon", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "yaml", scheme: "file" }, { language: "yaml", scheme: "untitled" }],
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{yaml,yml,csv,tsv,xlsx,ods,xls}") },
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`"${command} lsp" did not start. Install charon with its lsp extra, or set charon.command.`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
