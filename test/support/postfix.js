import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, launch, run, until } from './index.js';

const services = (port) => `
127.0.0.1:${port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
error unix - - n - - error
retry unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
`;

/** A private Postfix with its own queue. It has no DNS, and its only way out is `sinkPort`. */
export async function startPostfix(sinkPort, moreSettings) {
  if (process.getuid() !== 0) throw new Error('Postfix starts only as root: run this test as root');
  const folder = mkdtempSync(join(tmpdir(), 'sendonce-postfix-'));
  chmodSync(folder, 0o755);
  const [config, queue] = ['config', 'queue'].map((name) => join(folder, name));
  for (const path of [config, queue]) mkdirSync(path, { mode: 0o755 });

  const port = await freePort();
  const settings = {
    compatibility_level: '3.6',
    queue_directory: queue,
    data_directory: join(folder, 'data'),
    maillog_file: join(folder, 'log'),
    maillog_file_prefixes: folder,
    myhostname: 'postfix.example.test',
    inet_interfaces: '127.0.0.1',
    inet_protocols: 'ipv4',
    mynetworks: '127.0.0.1/32',
    mydestination: '',
    alias_maps: '',
    local_transport: 'error:There are no local mailboxes',
    relayhost: `[127.0.0.1]:${sinkPort}`,
    smtp_dns_support_level: 'disabled',
    smtpd_peername_lookup: 'no',
    in_flow_delay: '0',
    ...moreSettings,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
  writeFileSync(join(config, 'main.cf'), lines.join(''));
  writeFileSync(join(config, 'master.cf'), services(port));

  const check = await run(['/usr/sbin/postfix', '-c', config, 'check']);
  if (check.code !== 0) throw new Error(`Postfix refused its settings: ${check.stderr}`);
  let master;
  const postfix = {
    url: `smtp://127.0.0.1:${port}`,
    log: () => readFileSync(settings.maillog_file, 'utf8'),
    async start() {
      master = launch(['/usr/lib/postfix/sbin/master', '-c', config]);
      const started = `master[${master.process.pid}]: daemon started`;
      await until(() => !master.running || postfix.log().includes(started));
      if (!master.running) throw new Error(`Postfix did not start: ${postfix.log()}`);
    },
    stop: () => master.stop(),
    async remove() {
      await master.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await postfix.start();
  return postfix;
}
