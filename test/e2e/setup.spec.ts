import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { freePort, ROOT, run, tempFolder } from '../support/index.js';

// Each way in which the set-up behind "npm start" and "npm test" can fail must show its cause.

const FILES = ['package.json', 'package-lock.json', '.npmrc', '.swcrc', 'nest-cli.json'];
let cwd;

beforeEach(() => {
  cwd = tempFolder();
  for (const name of [...FILES, 'tsconfig.json', 'scripts']) {
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  }
  for (const name of ['apps', 'libs', 'programs']) mkdirSync(join(cwd, name));
});
afterEach(() => rmSync(cwd, { recursive: true, force: true }));

const write = (name: string, text: string) => writeFileSync(join(cwd, name), text, { mode: 0o755 });

/** Runs with an empty cache and a registry that refuses connections, and gives standard error. */
async function errorsOf(command: string[], env = {}): Promise<string> {
  const offline = {
    npm_config_registry: `http://127.0.0.1:${await freePort()}`,
    npm_config_userconfig: join(cwd, 'no-settings'),
    npm_config_cache: join(cwd, 'cache'),
    npm_config_fetch_retries: '0',
    npm_config_update_notifier: 'false',
  };
  const { code, stderr } = await run(command, { cwd, env: { ...offline, ...env } });
  expect(code).toBe(1);
  return stderr;
}

const INSTALL = [process.execPath, 'scripts/install.js'];

test('no network', async () => {
  expect(await errorsOf(['npm', 'start'])).toMatch(
    /ECONNREFUSED[^]*\nsendonce: Cannot install the dependencies: .*\n$/,
  );
});

test('a lockfile that does not match package.json', async () => {
  write('programs/package.json', '{"name": "unlocked", "version": "1.0.0"}');
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  manifest.dependencies.unlocked = 'file:programs';
  write('package.json', JSON.stringify(manifest));
  expect(await errorsOf(['npm', 'test'])).toContain('Missing: unlocked@1.0.0 from lock file');
});

test('a lockfile that is damaged or gone', async () => {
  write('package-lock.json', '<<<<<<< HEAD');
  expect(await errorsOf(INSTALL)).toMatch(/^sendonce: Cannot read package-lock.json: .*JSON\n$/);
  rmSync(join(cwd, 'package-lock.json'));
  expect(await errorsOf(INSTALL)).toMatch(/^sendonce: Cannot read package-lock.json: ENOENT/);
});

test('no npm', async () => {
  expect(await errorsOf(INSTALL, { PATH: join(cwd, 'programs') })).toContain('npm was not found');
});

test.each([
  ['is killed', 'kill -s KILL $$', '"npm ci" was killed by SIGKILL'],
  ['reports success and installs nothing', 'exit 0', 'npm left some of them out'],
])('an npm that %s', async (_, script, message) => {
  write('programs/npm', `#!/bin/sh\n${script}\n`);
  const PATH = join(cwd, 'programs') + delimiter + process.env.PATH;
  expect(await errorsOf(INSTALL, { PATH })).toContain(message);
});

test('a Node that cannot require an ES module', async () => {
  const NODE_OPTIONS = '--no-experimental-require-module';
  expect(await errorsOf(INSTALL, { NODE_OPTIONS })).toContain('Node 20.19, or 22.12 or later');
});

test('no compiler', async () => {
  expect(await errorsOf([process.execPath, 'scripts/build.js'])).toContain('compiler is missing');
});

test('a source file that does not compile', async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  write('libs/broken.ts', 'export const = 1;');
  expect(await errorsOf(['npm', 'start'])).toMatch(/libs\/broken\.ts[^]*sendonce: Cannot compile/);
});
