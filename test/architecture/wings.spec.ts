import { execFileSync } from 'node:child_process';
import { dirname, relative } from 'node:path';
import { sourcesIn } from './sources.js';

const CORE = ['libs/idempotency', 'libs/handover'];

test('the linter refuses an import of one wing from the other, or from beneath them', () => {
  // One file from each folder, since the rule for relative paths depends on the depth.
  const filesIn = (...folders: string[]) => [
    ...new Map(folders.flatMap(sourcesIn).map(({ path }) => [dirname(path), path])).values(),
  ];
  const importsOf = (lib: string, files: string[]) =>
    files.flatMap((file) => [
      [file, `#${lib}`],
      [file, `${relative(dirname(file), `libs/${lib}`)}/index.js`],
    ]);
  const forbidden = [
    ...importsOf('paper/tables', filesIn('libs/email', 'libs/platform', ...CORE)),
    ...importsOf('email/mime', filesIn('libs/paper', 'libs/platform', ...CORE)),
  ];
  const allowed = [
    ['libs/email/messages/index.ts', '#email/mime'],
    ['libs/paper/letters/index.ts', '#handover'],
  ];
  const script = [
    'test/architecture/refused-imports.js',
    JSON.stringify([...forbidden, ...allowed]),
  ];
  expect(JSON.parse(execFileSync(process.execPath, script, { encoding: 'utf8' }))).toEqual(
    forbidden,
  );
});
