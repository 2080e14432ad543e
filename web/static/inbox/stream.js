// Holds one stream of all topics open, and resumes it from the cursor. It uses
// fetch, since a WebSocket or an EventSource would need the token in its URL.

import { toast } from '../shared/frame.js';
import { isDenial } from '../shared/http.js';
import { login, request } from './session.js';
import { adopt, apply, changed, state, watch } from './state.js';
import { loadAccount } from './topics.js';

const longestSilence = 150_000;
const longestWait = 15_000;

let attempt = new AbortController();
let listening = ''; // the topics of that attempt
let heard = Date.now();
let failures = 0;
let hooks;

const wanted = () => [...new Set([...state.topics, state.visiting])].filter(topic => topic && !state.denied.has(topic));

function setConnection(connection) {
  state.connection = connection;
  changed();
}

async function* eventsAt(path, signal) {
  const reader = (await request('GET', path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ;) {
    const { value, done } = await reader.read();
    if (done) return;
    heard = Date.now();
    const lines = (rest + value).split('\n');
    rest = lines.pop();
    signal.throwIfAborted();
    yield lines.map(line => JSON.parse(line));
  }
}

// catchUp reads the past of the topics that the cursor does not cover.
async function catchUp(topics, signal) {
  const behind = topics.filter(topic => !state.caughtUp.includes(topic));
  if (behind.length && state.cursor) {
    for await (const events of eventsAt(`/${behind}/json?poll=1&since=all`, signal)) events.forEach(apply);
  }
  signal.throwIfAborted();
  state.caughtUp = topics;
}

async function listen(signal) {
  await loadAccount();
  signal.throwIfAborted();
  const topics = wanted();
  const syncTopic = state.account?.sync_topic;
  listening = topics.join();
  await catchUp(topics, signal);
  if (!topics.length && !syncTopic) return setConnection('live');

  for await (const events of eventsAt(`/${[...topics, syncTopic].filter(Boolean)}/json?since=${state.cursor ?? 'all'}`, signal)) {
    for (const event of events) {
      state.cursor = event.id;
      if (event.event === 'open') {
        failures = 0;
        setConnection('live');
      } else if (event.topic === syncTopic) {
        if (event.event === 'message') loadAccount().catch(() => {}); // the next connection loads it too
      } else if (apply(event)) {
        hooks.arrived(event);
      } else if (['message_clear', 'message_delete'].includes(event.event)) {
        hooks.withdrawn(event);
      }
    }
  }
  throw new Error('The stream ended');
}

// findDenied sets aside the topics that fail a whole stream, by halves to spare requests.
async function findDenied(topics, signal) {
  try {
    if (topics.length) await request('GET', `/${topics}/auth`, { signal });
  } catch (error) {
    if (!isDenial(error)) return;
    if (topics.length === 1) return void state.denied.add(topics[0]);
    await findDenied(topics.slice(0, topics.length >> 1), signal);
    await findDenied(topics.slice(topics.length >> 1), signal);
  }
}

async function connect() {
  attempt.abort();
  const { signal } = attempt = new AbortController();
  listening = wanted().join();
  heard = Date.now();
  try {
    await listen(signal);
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 401 && login) return hooks.loggedOut();
    if (isDenial(error)) await findDenied(wanted(), signal);
    if (signal.aborted) return;
    if (listening !== wanted().join()) return changed();
    if (error.status >= 400 && error.status < 500 && !failures) toast(error.message);
    setConnection('offline');
    const wait = Math.min(longestWait, 500 * 2 ** failures++) * (0.5 + Math.random() / 2);
    setTimeout(() => signal.aborted || connect(), Math.max(wait, error.wait || 0));
  }
}

export const isResting = () => state.connection === 'resting';

// rest leaves the stream, and what the browser keeps, to another tab.
export function rest() {
  attempt.abort();
  setConnection('resting');
}

// wake ends a rest, and replaces a stream that is in doubt.
export function wake() {
  if (isResting()) {
    adopt();
    setConnection('connecting');
    connect();
  } else if (state.connection === 'offline' || Date.now() - heard > longestSilence / 2) {
    connect();
  }
}

// startStream takes the hooks: arrived and withdrawn for a message, and loggedOut for a login that has ended.
export function startStream(given) {
  hooks = given;
  const reconnect = () => isResting() || connect();
  watch(() => listening === wanted().join() || reconnect());
  addEventListener('online', reconnect);
  addEventListener('offline', reconnect);
  // After a sleep the socket may be dead without a word; the wall clock shows it.
  setInterval(() => Date.now() - heard < longestSilence || reconnect(), 2000);
  connect();
}
