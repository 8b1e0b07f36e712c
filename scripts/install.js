// Installs the dependencies if any is missing or is not the version in the lockfile.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file)).packages : {});

function isInstalled() {
  // A link leads to packages that belong to another checkout, and "npm ci" would empty them.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || optional || devOptional || installed[path]?.version === version,
  );
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Sendonce needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing dependencies…');
  // The compiler is a development dependency, which NODE_ENV=production would leave out.
  process.exitCode =
    spawnSync('npm', ['ci', '--include=dev', '--prefer-offline'], { stdio: 'inherit' }).status ?? 1;
}
