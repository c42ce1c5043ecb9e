// Follows the stream of findings. It uses fetch, because an EventSource cannot send the token in a header.
import { hasStatus, request } from './client.js';
import { Channel, Latest, sleep } from './tasks.js';

/** Findings as they are made, rescored or decided. @type {Channel<Api.Finding>} */
export const findingEvents = new Channel();

/** The stream has begun with no position to go on from, so whatever was read before may be stale. */
export const streamBeginnings = /** @type {Channel<void>} */ (new Channel());

const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 10_000;
/** The daemon sends its position every second, so a stream this quiet has been cut without notice. */
const LONGEST_SILENCE = 30_000;

/** The next chunk, or the end if none comes in time. @param {ReadableStreamDefaultReader<string>} reader */
function nextChunk(reader) {
  const timer = setTimeout(() => reader.cancel(), LONGEST_SILENCE);
  return reader.read().finally(() => clearTimeout(timer));
}

/** Each complete server-sent event, as its fields. @param {Response} response */
async function* eventsIn(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {Record<string, string>} */
  let fields = {};
  let unfinished = '';
  for (let chunk = await nextChunk(reader); !chunk.done; chunk = await nextChunk(reader)) {
    const lines = (unfinished + chunk.value).split(/\r?\n/);
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (line === '') {
        yield fields;
        fields = {};
      }
      const [, name, value] = /^(\w+): ?(.*)/s.exec(line) ?? [];
      if (name) fields[name] = name === 'data' && fields.data ? `${fields.data}\n${value}` : value;
    }
  }
}

/** @param {AbortSignal} session @param {(live: boolean) => void} onConnection */
export function followFindings(session, onConnection) {
  let lastId = '';
  let pause = FIRST_PAUSE;

  /** @param {AbortSignal} signal */
  async function read(signal) {
    const resuming = lastId !== '';
    const response = await request('/events', { signal, headers: resuming ? { 'Last-Event-ID': lastId } : {} });
    for await (const { event, id, data } of eventsIn(response)) {
      if (event === 'finding') findingEvents.send(JSON.parse(data));
      if (event === 'ready') {
        pause = FIRST_PAUSE;
        onConnection(true);
        if (!resuming) streamBeginnings.send();
      }
      lastId = id ?? lastId;
    }
  }

  /** @param {AbortSignal} signal */
  async function keepReading(signal) {
    while (!signal.aborted) {
      await read(signal).catch((error) => {
        if (hasStatus(error, 400)) lastId = ''; // The position means nothing to this database.
      });
      if (signal.aborted) return;
      onConnection(false);
      await sleep(pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    }
  }

  // A browser allows six connections to an origin, so hidden tabs must not hold one each.
  const stream = new Latest(session);
  const followIfVisible = () => (document.hidden ? stream.cancel() : stream.run(keepReading, reportError));
  document.addEventListener('visibilitychange', followIfVisible, { signal: session });
  followIfVisible();
}
