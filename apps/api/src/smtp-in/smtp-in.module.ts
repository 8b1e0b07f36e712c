import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Authenticator } from '#accounts';
import { Acceptor, EmailModule, MAX_ENCODED_BYTES } from '#email/messages';
import { inputBudget } from '#platform/concurrency';
import { isLoopback, required, Settings } from '#platform/config';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import { Intake } from './intake.js';
import { Listener } from './listener.js';

@Module({ imports: [EmailModule] })
export class SmtpInModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly listeners: Listener[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly authenticator: Authenticator,
    private readonly acceptor: Acceptor,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { host, smtpIngressPort, smtpIngressTlsPort } = this.settings;
    if (smtpIngressPort === undefined && smtpIngressTlsPort === undefined) return;
    const certificate = await readCertificate(this.settings);
    if (!certificate && !isLoopback(host)) {
      log.warn('SMTP_INGRESS_CERT is not set, so SMTP clients on other hosts will be refused');
    }
    const intake = new Intake(MAX_ENCODED_BYTES, inputBudget);

    const listen = async (wanted: number | undefined, implicitTls: boolean) => {
      if (wanted === undefined) return;
      const listener = new Listener({
        certificate,
        implicitTls,
        intake,
        authenticate: (token) => this.authenticator.authenticate(token),
        submit: (...submission) => this.acceptor.submit(...submission),
      });
      const port = await listener.listen(wanted, host);
      this.listeners.push(listener);
      log.info({ port, implicitTls }, 'smtp ready');
    };
    await listen(smtpIngressPort, false);
    await listen(smtpIngressTlsPort, true);
  }

  /** Nest's first step in shutting down, so the database is still there for the last messages. */
  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.listeners.map((listener) => listener.close()));
  }
}

export async function readCertificate({
  smtpIngressCert,
  smtpIngressKey,
  smtpIngressTlsPort,
}: Settings) {
  if (!smtpIngressCert && !smtpIngressKey && smtpIngressTlsPort === undefined) return undefined;
  const certPath = required(smtpIngressCert, 'SMTP_INGRESS_CERT');
  const keyPath = required(smtpIngressKey, 'SMTP_INGRESS_KEY');
  try {
    const certificate = { cert: await readFile(certPath), key: await readFile(keyPath) };
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    const fault = `must name the PEM files of a certificate and its key: ${messageOf(error)}`;
    throw new Error(`SMTP_INGRESS_CERT and SMTP_INGRESS_KEY ${fault}`, { cause: error });
  }
}
