import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

/**
 * The Chromium on PATH, kept from calling home. Its PDF viewer is off, because leaving a page while
 * the viewer loads can crash the whole browser. Tests read PDFs with Poppler.
 */
export async function launchBrowser() {
  const profile = mkdtempSync(join(process.env.TEST_FOLDER, 'chromium-'));
  mkdirSync(join(profile, 'Default'));
  const preferences = { plugins: { always_open_pdf_externally: true } };
  writeFileSync(join(profile, 'Default', 'Preferences'), JSON.stringify(preferences));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  return context.browser();
}

/** Fills in the login page that the tab is on. */
export async function logIn(page, stack) {
  await page.getByLabel('Admin password').fill(stack.adminPassword);
  await page.keyboard.press('Enter');
  await page.waitForURL((url) => url.pathname !== '/admin/login');
}

/** A tab that is logged in to the console. Every tab of its browser agrees to every confirmation. */
export async function openConsole(browser, stack, options) {
  const context = await browser.newContext({ baseURL: stack.url, ...options });
  context.setDefaultTimeout(20_000);
  context.on('dialog', (dialog) => dialog.accept());
  const page = await context.newPage();
  await page.goto('/admin');
  await logIn(page, stack);
  return page;
}

/** Another tab with the same login. */
export async function openTab(page, path = page.url()) {
  const tab = await page.context().newPage();
  await tab.goto(path);
  return tab;
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });

/** Waits for the text. A form's result is in `#result`, and its refusal in `#problem`. */
export const shows = (page, text, selector = 'main') =>
  page.locator(selector, { hasText: text }).first().waitFor();

const QUICK_GAP_MS = 200;

/** Two clicks on one spot, as slow as a person's: the second hits whatever is there by then. */
export async function doubleClick(target, gapMs = QUICK_GAP_MS) {
  // A page's text can be there before the script that guards its forms.
  await target.page().waitForLoadState();
  await target.click({ trial: true });
  // While a page ignores clicks, each try scrolls it another way. That would leave the spot to chance.
  await target.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const { x, y, width, height } = await target.boundingBox();
  const click = () => target.page().mouse.click(x + width / 2, y + height / 2);
  // An animation times how long a result ignores clicks. A busy machine must not make a quick click a late one.
  const devtools = await target.page().context().newCDPSession(target.page());
  await devtools.send('Animation.enable');
  if (gapMs <= QUICK_GAP_MS) await devtools.send('Animation.setPlaybackRate', { playbackRate: 0 });
  await click();
  await sleep(gapMs);
  await click();
  await devtools.detach();
}

/**
 * Fails if the page scrolls sideways at desktop or phone width. With SCREENSHOTS set to a folder,
 * it also saves the page there at both widths, light and dark.
 */
export async function checkLayout(page, name) {
  const folder = process.env.SCREENSHOTS;
  const before = page.viewportSize();
  for (const width of [1280, 360]) {
    await page.setViewportSize({ width, height: 720 });
    for (const colorScheme of folder ? ['dark', 'light'] : []) {
      mkdirSync(folder, { recursive: true });
      await page.emulateMedia({ colorScheme });
      const path = join(folder, `${name}-${width}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, caret: 'initial' });
    }
    const needed = await page.evaluate('document.documentElement.scrollWidth');
    if (needed > width) throw new Error(`${name} is ${needed} px wide in a window of ${width}`);
  }
  await page.setViewportSize(before);
}
