import { randomBytes } from 'node:crypto';
import { Redis } from 'ioredis';
import pg from 'pg';
import { PrivatePostgres, PrivateRedis } from '../../dist/apps/cli/src/launcher/index.js';
import { cli } from './app.js';
import { Controlled } from './controlled.js';

export const TEMPLATE = 'migrated';

export const randomName = () => randomBytes(12).toString('hex');
export const withDatabase = (url, name) => new URL(`/${name}`, url).href;

class Server extends Controlled {
  constructor(server) {
    super();
    this.server = server;
  }

  get child() {
    return this.server.child;
  }

  get url() {
    return this.server.url;
  }

  async start() {
    await this.server.start();
    return this;
  }
}

class RedisServer extends Server {
  async command(...args) {
    const client = new Redis(this.url, { retryStrategy: null });
    client.on('error', () => undefined);
    try {
      return await client.call(...args);
    } finally {
      client.disconnect();
    }
  }
}

export const startRedis = (folder) => new RedisServer(new PrivateRedis(folder)).start();

/** A Postgres that holds the migrated template from which each stack's database is copied. */
export async function startPostgres(folder, settings) {
  const postgres = await new Server(new PrivatePostgres(folder, settings)).start();
  await runOnce(postgres.url, `CREATE DATABASE ${TEMPLATE}`);
  const DATABASE_URL = withDatabase(postgres.url, TEMPLATE);
  const { code, stderr } = await cli(['migrate'], { DATABASE_URL });
  if (code === 0) return postgres;
  await postgres.stop();
  throw new Error(`Migrations failed: ${stderr}`);
}

export async function runOnce(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

/** Counts come back as numbers, and a restart of Postgres costs only the queries in flight. */
export function openPool(connectionString) {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ connectionString, types });
  pool.on('connect', (client) => client.on('error', () => undefined));
  return pool.on('error', () => undefined);
}
