import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findOrInstall } from './programs.js';

const WIDGET = {
  name: 'Widget',
  files: ['widget-server'],
  minVersion: 6.2,
  installRoots: [],
  packages: () => ({ conda: 'widget', brew: 'widget', apt: 'widget' }),
};

let bin: string;
const script = (name: string, body: string) =>
  writeFileSync(join(bin, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
const writesWidget = (folder: string) =>
  `mkdir -p "${folder}"; printf '#!/bin/sh\\necho v=7.0.1' > "${folder}/widget-server"; chmod +x "${folder}/widget-server"`;

// The PATH holds only these stand-ins, so no real installer can be reached.
beforeEach(() => {
  bin = mkdtempSync(join(tmpdir(), 'sendonce-bin-'));
  jest.replaceProperty(process, 'env', { PATH: bin, XDG_CACHE_HOME: join(bin, 'cache') });
  jest.spyOn(console, 'error').mockImplementation(() => undefined);
});
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(bin, { recursive: true });
});

test('a version that is too old is passed over, and two callers install a newer one once', async () => {
  script('widget-server', 'echo v=5.0.7');
  script('micromamba', `echo "$@" >> "${bin}/calls"; ${writesWidget('$5/bin')}`);

  const paths = await Promise.all([findOrInstall(WIDGET), findOrInstall(WIDGET)]);
  expect(paths[0]).toMatch(/cache\/sendonce\/widget\/bin\/widget-server$/);
  expect(paths[1]).toBe(paths[0]);
  expect(readFileSync(join(bin, 'calls'), 'utf8')).toMatch(/^create .* conda-forge widget\n$/);
  expect(console.error).toHaveBeenCalledWith('Widget 6.2 or later is not on this machine.');
});

test('when conda fails half way, its files are ignored and apt-get is next', async () => {
  script('micromamba', `${writesWidget('$5/bin')}; exit 1`);
  script('sudo', `shift; PATH="${bin}:$PATH" exec "$@"`);
  script('apt-get', `[ "$2" = update ] || { ${writesWidget(bin)}; }`);
  expect(await findOrInstall(WIDGET)).not.toContain('cache');
});

test('with no installer, it gives the command to run', async () => {
  await expect(findOrInstall(WIDGET)).rejects.toThrow(
    /Install it, then try again: .* install widget$/,
  );
});

test('data needs the major version that wrote it', async () => {
  script('widget-server', 'echo "widget (Widget) 16.4"');
  await expect(findOrInstall(WIDGET, { major: 16 })).resolves.toMatch(/widget-server$/);
  await expect(findOrInstall(WIDGET, { major: 15 })).rejects.toThrow('Widget 15 is needed');
});
