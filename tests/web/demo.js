// Runs a daemon against the simulator, both on loopback, for the tests of the console and the HTTP interfaces.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, chmod, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const binaries = resolve(process.env.WEIR_BINARY_DIR ?? fileURLToPath(new URL('../../build', import.meta.url)));

// A developer's own database, keys or proxy must not reach the demo.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^WEIR_|_proxy$/i.test(name)));

const simDefaults = {
  '--listen': '127.0.0.1:0',
  '--rfc6962': '1',
  '--tiled': '1',
  '--entries': '2000',
  '--growth': '50',
  '--every': '200',
  '--change-after': '3600',
};

/** Calls `attempt` until it gives something truthy without throwing, and returns that. */
export async function eventually(attempt, { timeout = 60_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    let cause;
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Still not so after ${timeout} ms: ${attempt}`, { cause });
    await sleep(interval);
  }
}

function launch(program, programArguments) {
  const child = spawn(join(binaries, program), programArguments, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  const ended = once(child, 'exit').catch((error) => (log += error.message));
  const running = () => child.exitCode === null && child.signalCode === null;
  const terminate = () => child.kill();
  process.once('exit', terminate);
  return {
    log: () => log,
    signal: (name) => child.kill(name),
    /** Like `eventually`, but fails at once, and with the log, if the program ends. */
    async until(attempt) {
      const result = await eventually(() => !running() || attempt()).catch(() => undefined);
      if (!result || !running()) throw new Error(`${program} did not start:\n${log}`);
      return result;
    },
    async stop() {
      process.off('exit', terminate);
      terminate();
      await ended;
    },
  };
}

/**
 * Starts the demo and waits until the daemon is ready. `simArguments` add to the simulator's, or replace a default;
 * `config` is appended to weir.toml. Without `mischief`, the world holds no markup and no unreadable entry.
 */
export async function startDemo({ simArguments = [], config = '', mischief = true } = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'weir-web-'));
  const configFile = join(directory, 'weir.toml');
  const weir = async (command, ...rest) =>
    (await promisify(execFile)(join(binaries, 'weir'), [command, '--config', configFile, ...rest], { env })).stdout;
  let sim, daemon;
  async function stop() {
    await daemon?.stop();
    await sim?.stop();
    await rm(directory, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await chmod(directory, 0o755); // Under root, Postgres runs as another user.
    const defaults = Object.entries(simDefaults).filter(([option]) => !simArguments.includes(option));
    const world = mischief ? ['--demo', '--mischief'] : ['--demo'];
    sim = launch('weir-sim', ['--dir', directory, ...world, ...defaults.flat(), ...simArguments]);
    const simUrl = await sim.until(async () => (await readFile(join(directory, 'url'), 'utf8')).trim());
    await appendFile(configFile, `\n${config}\n`);

    daemon = launch('weir', ['run', '--config', configFile]);
    await daemon.until(() => daemon.log().includes('the console is at'));
    const link = (await weir('console')).trim();
    const { origin, hash } = new URL(link);
    const token = new URLSearchParams(hash.slice(1)).get('token');
    await daemon.until(async () => (await fetch(`${origin}/readyz`, { headers: { connection: 'close' } })).ok);

    /** `path` is below /api/v1. A `body` that is not a string is sent as JSON. */
    const api = (path, { body, headers, ...options } = {}) =>
      fetch(`${origin}/api/v1${path}`, {
        headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }), ...headers },
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        ...options,
      });
    const change = () => sim.signal('SIGUSR1');
    return { directory, origin, link, token, simUrl, log: daemon.log, weir, api, change, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
