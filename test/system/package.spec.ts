import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  familyOf,
  paste,
  ROOT,
  run,
  runStart,
  stillRunning,
  tempFolder,
  until,
} from '../support/index.js';

const INSTALL_MS = 600_000;
jest.setTimeout(INSTALL_MS);

const NOBODY = { uid: 65534, gid: 65534 };

// What npm needs to reach its registry from this machine.
const NETWORK = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /_proxy$|_ca_|cert|^npm_config_(registry|userconfig|cache|cafile)$/i.test(name),
  ),
);

const folder = tempFolder();
const repository = join(folder, 'repository');
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function succeed(cwd: string, ...command: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(command, { cwd, env: NETWORK });
  if (code !== 0) throw new Error(`${command.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout.trim();
}

// A repository of the working tree as it is, so that changes are tested before they are committed.
beforeAll(async () => {
  chmodSync(folder, 0o755);
  const listed = await succeed(ROOT, 'git', 'ls-files', '-co', '--exclude-standard');
  for (const path of listed.split('\n').filter((path) => existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(repository, path));
  }
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
  await succeed(repository, ...git, 'init');
  await succeed(repository, ...git, 'add', '.');
  await succeed(repository, ...git, 'commit', '--no-gpg-sign', '--no-verify', '-m', 'Snapshot');
});

async function installInto(name: string, spec: string): Promise<string> {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await succeed(project, 'npm', 'install', '--prefer-offline', '--no-audit', spec);
  return project;
}

async function expectToSendAndPrint(options: object): Promise<void> {
  const { child, client, curl, files, line } = await runStart({ timeout: INSTALL_MS, ...options });
  const pids = familyOf(child.process.pid);
  try {
    const { id } = await paste(curl);
    await until(async () => (await client.get(`/emails/${id}`)).body.last_event === 'sent');
    expect(readFileSync(files('mail', '.eml')[0], 'utf8')).toContain('Hello from Sendonce');

    const template = await client.post('/api/v1/templates', {
      name: 'Hi',
      body: 'Dear {{ name }},',
    });
    const address = { addressLine1: '1 Main St', city: 'Austin', state: 'TX', postalCode: '78701' };
    const campaign = await client.post('/api/v1/campaigns', {
      name: 'First',
      templateId: template.body.data.id,
      recipients: [{ name: 'Ann Example', ...address }],
    });
    expect(campaign.status).toBe(201);
    const pdf = await until(() => files('print', '.pdf')[0]);
    expect(await succeed(folder, 'pdftotext', pdf, '-')).toContain('Dear Ann Example,');

    // These pages are served from files that a package could leave out.
    const headers = { authorization: `Basic ${btoa(`admin:${line('Admin password')}`)}` };
    for (const label of ['API reference', 'Console', 'Queues']) {
      expect([label, (await fetch(line(label), { headers })).status]).toEqual([label, 200]);
    }
  } finally {
    process.kill(-child.process.pid, 'SIGINT');
    await child.ended;
  }
  await until(() => stillRunning(pids).length === 0, { timeout: 5000 });
}

test('the lockfile names no registry', () => {
  expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

test('from npm pack, run by an ordinary user', async () => {
  const tarball = await succeed(ROOT, 'npm', 'pack', '--silent', '--pack-destination', folder);
  const packed = (await succeed(folder, 'tar', '-tzf', tarball)).split('\n');
  expect(packed.filter((path) => /\.(spec\.|map$|ts$)|\/\./.test(path))).toEqual([]);
  expect(packed).toContain('package/CHANGELOG.md');
  const cwd = await installInto('from tarball', join(folder, tarball));
  const bin = join(cwd, 'node_modules/.bin/sendonce');
  if (process.getuid() !== 0) return expectToSendAndPrint({ command: [bin, 'start'], cwd });

  // Root's Node may lie in its home. Its cache, with any server it installed, is open to all.
  const node = join(cwd, 'node/bin/node');
  cpSync(process.execPath, node);
  // Some builds load their libraries from beside their own folder.
  symlinkSync(join(process.execPath, '../../lib'), join(cwd, 'node/lib'));
  chownSync(cwd, NOBODY.uid, NOBODY.gid);
  const env = { HOME: cwd, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? '/var/cache' };
  await expectToSendAndPrint({ command: [node, bin, 'start'], cwd, env, ...NOBODY });
});

test('from a git URL', async () => {
  const cwd = await installInto('from git', `git+${pathToFileURL(repository).href}`);
  await expectToSendAndPrint({ command: [join(cwd, 'node_modules/.bin/sendonce'), 'start'], cwd });
});

// Node 20 and 22 ship npm 10, which refuses some lockfiles that npm 11 writes and accepts.
test('npm start in a new clone, with npm 10', async () => {
  const bin = join(await installInto('npm 10', 'npm@10'), 'node_modules/.bin');
  const env = { ...NETWORK, PATH: bin + delimiter + process.env.PATH };
  expect((await run(['npm', '--version'], { env })).stdout).toMatch(/^10\./);

  const cwd = join(folder, 'new clone');
  await succeed(folder, 'git', 'clone', repository, cwd);
  await expectToSendAndPrint({ command: ['npm', 'start'], cwd, env });
  expect(await succeed(cwd, 'git', 'status', '--porcelain')).toBe('');
});
