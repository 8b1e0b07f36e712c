import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, launch, run, until } from './index.js';

/** A folder that the printer's own user can reach, and the processes that live in it. */
function sandbox() {
  const folder = mkdtempSync(join(tmpdir(), 'sendonce-printer-'));
  chmodSync(folder, 0o755);
  const children = [];
  return {
    folder,
    mkdir: (name) => mkdirSync(join(folder, name), { recursive: true }),
    write(name, text, mode) {
      writeFileSync(join(folder, name), text, { mode });
      return join(folder, name);
    },
    launch: (command, env) => children[children.push(launch(command, { env })) - 1],
    async stop() {
      for (const { process, running } of children.reverse()) {
        if (running) await Promise.all([once(process, 'exit'), process.kill('SIGKILL')]);
      }
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

const pdfsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.pdf'))
    .sort()
    .map((name) => readFileSync(join(folder, name)));

const answers = (port, child) =>
  until(async () => {
    if (!child.running) return true;
    return fetch(`http://127.0.0.1:${port}/`);
  }).then(() => {
    if (!child.running) throw new Error(`The printer did not start: ${child.stderr}`);
  });

/** A private cupsd with one raw queue, whose backend copies each document to a tray. */
export async function startCups(settings = '') {
  const box = sandbox();
  const tray = box.mkdir('tray');
  box.mkdir('backend');
  const copy = `cat $6 > ${tray}/$$.part && mv ${tray}/$$.part ${tray}/$(date +%s%N).pdf`;
  box.write('backend/tray', `#!/bin/sh\n${copy}\n`, 0o700);
  // CUPS passes each file of a job with banners through this filter.
  box.mkdir('filter');
  box.write('filter/gziptoany', '#!/bin/sh\ncat $6\n', 0o755);
  box.mkdir('banners');
  box.write('banners/cover', `Job {job-name}\n${'-'.repeat(3000)}\n`);
  symlinkSync('/usr/share/cups/mime', join(box.folder, 'mime'));
  symlinkSync('/usr/lib/cups/daemon', join(box.folder, 'daemon'));

  const port = await freePort();
  const folders = ['RequestRoot', 'CacheDir', 'StateDir', 'TempDir'].map(
    (name) => `${name} ${box.mkdir(name)}`,
  );
  const logs = ['AccessLog', 'PageLog', 'Printcap'].map(
    (name) => `${name} ${join(box.folder, name)}`,
  );
  const files = [
    `ServerRoot ${box.folder}`,
    `ServerBin ${box.folder}`,
    `DataDir ${box.folder}`,
    'ErrorLog stderr',
    ...folders,
    ...logs,
  ];
  const open = '<Policy default>\n<Limit All>\nOrder deny,allow\n</Limit>\n</Policy>';
  const config = box.write(
    'cupsd.conf',
    `Listen 127.0.0.1:${port}\nBrowsing No\n${settings}\n${open}\n`,
  );
  const paths = box.write('cups-files.conf', `${files.join('\n')}\n`);
  await answers(port, box.launch(['/usr/sbin/cupsd', '-f', '-c', config, '-s', paths]));

  async function configure(...options) {
    const { code, stderr } = await run([
      '/usr/sbin/lpadmin',
      '-h',
      `127.0.0.1:${port}`,
      '-p',
      'mail',
      ...options,
    ]);
    if (code !== 0) throw new Error(stderr);
  }
  await configure('-E', '-v', 'tray:/');
  return {
    url: `ipp://127.0.0.1:${port}/printers/mail`,
    configure,
    printed: () => pdfsIn(tray),
    stop: () => box.stop(),
  };
}

/** ippeveprinter, on a message bus of its own: it wants one even when it advertises nothing. */
export async function startSmallPrinter(format = 'application/pdf') {
  const box = sandbox();
  const bus = `unix:path=${join(box.folder, 'bus')}`;
  const daemon = box.launch([
    'dbus-daemon',
    '--session',
    '--nofork',
    '--print-address',
    `--address=${bus}`,
  ]);
  await until(() => daemon.stdout);

  const port = await freePort();
  const spool = box.mkdir('spool');
  const options = ['-r', 'off', '-k', '-2', '-c', '/bin/true', '-f', format];
  const command = [
    '/usr/sbin/ippeveprinter',
    ...options,
    '-n',
    'localhost',
    '-p',
    `${port}`,
    '-d',
    spool,
    'Mail',
  ];
  await answers(port, box.launch(command, { DBUS_SYSTEM_BUS_ADDRESS: bus }));
  return {
    url: `ipp://127.0.0.1:${port}/ipp/print`,
    printed: () => pdfsIn(spool),
    stop: () => box.stop(),
  };
}
