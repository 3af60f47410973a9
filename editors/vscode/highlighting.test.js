// Tokenizes with VS Code's own engine and YAML grammar.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function scopesIn(text) {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const paths = { "source.yaml": "node_modules/tm-grammars/grammars/yaml.json", "charon.effects": "effects.tmLanguage.json" };
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => (paths[scope] ? JSON.parse(readFileSync(paths[scope], "utf8")) : null),
    getInjections: (scope) => (scope === "source.yaml" ? ["charon.effects"] : []),
  });
  const grammar = await registry.loadGrammar("source.yaml"), scopes = {};
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    for (const token of tokens) scopes[line.slice(token.startIndex, token.endIndex).trim()] = token.scopes.at(-1);
    stack = ruleStack;
  }
  return scopes;
}

test("effects are highlighted inside a rule file's sections, and nothing else is", async () => {
  const scopes = await scopesIn("name: Gold\nplay: |\n  for p in players:\n    p.coins = count(deck) + 3\nscript: |\n  while true");
  assert.equal(scopes.for, "keyword.control.charon");
  assert.equal(scopes.count, "entity.name.function.charon");
  assert.equal(scopes.coins, "variable.other.property.charon");
  assert.match(scopes["while true"], /^string/);
});
