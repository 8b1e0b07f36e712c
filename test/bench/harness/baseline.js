import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformFileSync } from '@swc/core';
import { ROOT } from '../../support/index.js';

const FOLDER = join(ROOT, 'test/bench/baseline');

export const baselineProgram = (name) => join(FOLDER, 'dist', `${name}.js`);

/** The baseline has a package of its own, so that the product never installs what only it needs. */
export function prepareBaseline() {
  if (!existsSync(join(FOLDER, 'node_modules')))
    execFileSync('npm', ['ci'], { cwd: FOLDER, stdio: 'inherit' });
  mkdirSync(join(FOLDER, 'dist'), { recursive: true });
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith('.ts'))) {
    const { code } = transformFileSync(join(FOLDER, file), {
      configFile: join(ROOT, '.swcrc'),
      swcrc: false,
    });
    writeFileSync(baselineProgram(file.slice(0, -3)), code);
  }
}
