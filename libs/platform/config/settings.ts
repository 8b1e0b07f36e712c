import { resolve } from 'node:path';
import {
  dnsServers,
  flag,
  networks,
  oneOf,
  text,
  url,
  wholeNumber,
  type Environment,
} from './readers.js';

/** Every setting, read and checked once at start-up. A bad value throws one line that names it. */
export class Settings {
  readonly host: string;
  readonly port: number;
  readonly workerPort?: number;
  readonly databaseUrl?: string;
  readonly databasePoolSize: number;
  readonly redisUrl?: string;
  readonly dataDir: string;
  readonly smtpUrl?: string;
  readonly smtpConnections: number;
  readonly smtpIngressPort?: number;
  /** Accepts mail over SMTP with TLS from the first byte, as on port 465. Needs a certificate. */
  readonly smtpIngressTlsPort?: number;
  /** The PEM file of the SMTP ports' certificate. Without one, only this machine may submit. */
  readonly smtpIngressCert?: string;
  /** The PEM file of that certificate's private key. */
  readonly smtpIngressKey?: string;
  readonly printUrl?: string;
  /** A folder of fonts for scripts that the built-in ones lack; the same for API and workers. */
  readonly fontDir?: string;
  readonly publicUrl?: string;
  readonly adminPassword?: string;
  /** Reverse proxies whose `X-Forwarded-*` headers are believed. */
  readonly trustedProxies?: string[];
  readonly allowPrivateUrls: boolean;
  /** Resolvers for verifying domains, such as `10.0.0.2,10.0.0.3:5353`. Unset, those of the system. */
  readonly dnsServers?: string[];
  /** Days after which finished mail loses its content. Unset, it is kept. */
  readonly retentionDays?: number;
  readonly leaseSeconds: number;
  readonly logLevel: string;

  constructor(env: Environment = process.env) {
    this.host = text(env, 'HOST') ?? '127.0.0.1';
    this.port = wholeNumber(env, 'PORT', 0, 65535) ?? 3000;
    this.workerPort = wholeNumber(env, 'WORKER_PORT', 0, 65535);
    this.databaseUrl = url(env, 'DATABASE_URL', ['postgres', 'postgresql']);
    this.databasePoolSize = wholeNumber(env, 'DATABASE_POOL_SIZE', 2, 1000) ?? 10;
    this.redisUrl = url(env, 'REDIS_URL', ['redis', 'rediss']);
    this.dataDir = resolve(text(env, 'DATA_DIR') ?? '.sendonce');
    this.smtpUrl = url(env, 'SMTP_URL', ['smtp', 'smtps', 'file']);
    this.smtpConnections = wholeNumber(env, 'SMTP_CONNECTIONS', 1, 1000) ?? 20;
    this.smtpIngressPort = wholeNumber(env, 'SMTP_INGRESS_PORT', 0, 65535);
    this.smtpIngressTlsPort = wholeNumber(env, 'SMTP_INGRESS_TLS_PORT', 0, 65535);
    this.smtpIngressCert = text(env, 'SMTP_INGRESS_CERT');
    this.smtpIngressKey = text(env, 'SMTP_INGRESS_KEY');
    this.printUrl = url(env, 'PRINT_URL', ['file', 'ipp', 'ipps', 'lob']);
    this.fontDir = text(env, 'FONT_DIR');
    this.publicUrl = url(env, 'PUBLIC_URL', ['https', 'http'])?.replace(/\/+$/, '');
    this.adminPassword = text(env, 'ADMIN_PASSWORD');
    this.trustedProxies = networks(env, 'TRUSTED_PROXIES');
    this.allowPrivateUrls = flag(env, 'ALLOW_PRIVATE_URLS') ?? false;
    this.dnsServers = dnsServers(env, 'DNS_SERVERS');
    this.retentionDays = wholeNumber(env, 'RETENTION_DAYS', 1, 36_500);
    this.leaseSeconds = wholeNumber(env, 'LEASE_SECONDS', 2, 3600) ?? 15;
    this.logLevel = oneOf(env, 'LOG_LEVEL', ['debug', 'info', 'warn', 'error', 'silent']) ?? 'info';
  }
}
