// Takes a JSON array of [file, import] and prints those that eslint.config.js refuses. It is a
// script because Jest cannot load that ES module.
import { ESLint } from 'eslint';

const eslint = new ESLint({
  ruleFilter: ({ ruleId }) => ruleId === 'no-restricted-imports',
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
});

const refused = [];
for (const [filePath, name] of JSON.parse(process.argv[2])) {
  const [{ messages }] = await eslint.lintText(`import '${name}';`, { filePath });
  if (messages.some(({ ruleId }) => ruleId === 'no-restricted-imports'))
    refused.push([filePath, name]);
}
console.log(JSON.stringify(refused));
