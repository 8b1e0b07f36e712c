import { Accounts } from '#accounts';
import { importFromResend, ResendApi, type Remark, type Report } from '#email/resend-import';
import { Settings } from '#platform/config';
import { Outbound } from '#platform/http-client';
import { withDatabase } from './database.js';
import { print, textOf, type OutputOptions } from './output.js';

export interface ImportResendOptions extends OutputOptions {
  baseUrl: string;
  html?: string;
}

const PROGRESS_EVERY = 5000;

export function importResend(account: string, { baseUrl, html, json }: ImportResendOptions) {
  // There is no option for the key, since `ps` shows a command's options to every user.
  const apiKey = process.env.RESEND_API_KEY?.trim();
  if (!apiKey) throw new Error('Set RESEND_API_KEY to a Resend key with full access');
  const resend = new ResendApi(baseUrl, apiKey);
  const htmlKeys = html?.split(',').map((key) => key.trim()) ?? [];
  if (!htmlKeys.every((key) => /^\w+$/.test(key))) {
    throw new Error('--html takes the keys of variables, between commas');
  }

  return withDatabase(async (db) => {
    const { id: accountId } = await new Accounts(db).find(account);
    if (!json) console.error(`Reading from ${resend.host}.`);
    const report = await importFromResend({
      db,
      accountId,
      resend,
      outbound: new Outbound(new Settings()),
      htmlKeys,
      onProgress(kind, read) {
        if (!json && read > 0 && read % PROGRESS_EVERY === 0)
          console.error(`Read ${read} ${kind}.`);
      },
    });
    if (json) console.log(JSON.stringify(report));
    else printReport(report);
    if (report.failures.length > 0) {
      const why = textOf(report.failures.join('. '));
      throw new Error(`${why}. What was brought is kept, and the import is safe to repeat.`);
    }
  });
}

function printReport({ counts, notBrought, toCheck, dns }: Report): void {
  print(
    Object.entries(counts).map(([kind, outcomes]) => ({ kind, ...outcomes })),
    {},
  );
  printRemarks('Not brought:', notBrought);
  printRemarks('To check:', toCheck);
  if (dns.length === 0) return;
  console.log(
    "\nAdd these DNS records, keeping Resend's. Then call POST /domains/{id}/verify for each:",
  );
  print(dns, {});
}

function printRemarks(heading: string, remarks: Remark[]): void {
  if (remarks.length > 0) console.log(`\n${heading}`);
  for (const { kind, name, message } of remarks) {
    console.log(textOf(`  ${kind}${name === null ? '' : `, "${name}"`}: ${message}`));
  }
}
