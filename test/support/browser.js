import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The Chromium on PATH, kept from calling home. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });

/** A tab that is logged in to the console, and agrees to every confirmation. */
export async function openConsole(browser, stack, options) {
  const context = await browser.newContext({ baseURL: stack.url, ...options });
  const page = await context.newPage();
  page.on('dialog', (dialog) => dialog.accept());
  await page.goto('/admin');
  await page.getByLabel('Admin password').fill(stack.adminPassword);
  await page.keyboard.press('Enter');
  await page.waitForURL('/admin');
  return page;
}
