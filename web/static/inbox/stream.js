// Holds one stream of all topics open, and resumes it from the cursor. It uses
// fetch, since a WebSocket or an EventSource would need the token in its URL.

import { isDenial, Refusal } from '../shared/http.js';
import { loadAccount } from './account.js';
import { apply, replaceAll } from './messages.js';
import { streamPace } from './pace.js';
import { login, request } from './session.js';
import { changed, state, watch } from './state.js';

const longestSilence = 150_000;
const longestWait = 15_000;
const probeInterval = 15_000;
const retryInterval = 30_000; // for a closed topic

let attempt = new AbortController();
let listening = ''; // the topics of that attempt
let opened = false; // whether it has got that far
let heard = Date.now();
let probed = 0;
let retried = 0;
let paceTimer;
let failures = 0;
let hooks;

const wanted = () => [...new Set([...state.topics, state.visiting])].filter(topic => topic && !state.denied.has(topic)).sort();

function setConnection(connection, trouble = null) {
  Object.assign(state, { connection, trouble });
  changed();
}

async function* eventsAt(path, signal) {
  const reader = (await request('GET', path, { signal, stream: true })).body.pipeThrough(new TextDecoderStream()).getReader();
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
  state.caughtUp = topics.filter(topic => wanted().includes(topic));
}

// fetchAgain brings back all that the server has of a topic, and returns how many messages were missing.
export async function fetchAgain(topic) {
  const lines = await (await request('GET', `/${topic}/json?poll=1&since=all`, { patience: longestSilence })).text();
  state.untrimmed = topic;
  return replaceAll(topic, lines.split('\n').filter(Boolean).map(line => JSON.parse(line)));
}

const reloadAccount = () => loadAccount().catch(() => {}); // the next connection loads it too

// probe costs nothing of the visitor's budget. Whatever the answer is, the server is there.
const probe = signal => request('GET', '/v1/health', { signal }).catch(error => {
  if (!error.status || error.status >= 500) throw error;
});

async function listen(signal) {
  await loadAccount(signal);
  signal.throwIfAborted();
  const topics = wanted();
  const syncTopic = state.account?.sync_topic;
  listening = topics.join();
  await catchUp(topics, signal);
  if (!topics.length && !syncTopic) return probe(signal).then(() => setConnection('live'));

  let newsFrom = 0; // the time before which a message is history, and not announced
  const resumed = Boolean(state.cursor);
  for await (const events of eventsAt(`/${[...topics, syncTopic].filter(Boolean)}/json?since=${state.cursor ?? 'all'}`, signal)) {
    for (const event of events) {
      state.cursor = event.id;
      if (event.event === 'open') {
        failures = 0;
        opened = true;
        if (!resumed) newsFrom = event.time;
        setConnection('live');
        reloadAccount(); // no news of it is stored
      } else if (event.topic === syncTopic) {
        if (event.event === 'message') reloadAccount();
      } else if (state.caughtUp.includes(event.topic) && apply(event) && event.time >= newsFrom) {
        (event.event === 'message' ? hooks.arrived : hooks.withdrawn)(event);
      }
    }
    changed();
  }
  throw new Error('The stream ended');
}

// findDenied sets aside the topics that fail a whole stream, by halves to spare requests.
async function findDenied(topics, signal) {
  try {
    if (topics.length) await request('GET', `/${topics}/auth`, { signal });
  } catch (error) {
    if (!isDenial(error)) return;
    retried = Date.now();
    if (topics.length === 1) return void state.denied.add(topics[0]);
    await findDenied(topics.slice(0, topics.length >> 1), signal);
    await findDenied(topics.slice(topics.length >> 1), signal);
  }
}

// retryDenied asks about one closed topic, in turns. If that is open again, the others probably are too.
export async function retryDenied([topic] = state.denied) {
  if (!state.denied.delete(topic)) return;
  state.denied.add(topic);
  retried = Date.now();
  if (!await request('GET', `/${topic}/auth`).catch(() => false)) return;
  state.denied.clear();
  changed();
}

async function fail(error, signal) {
  if (signal.aborted) return;
  if (error.status === 401 && login) return hooks.loggedOut();
  if (isDenial(error)) await findDenied(wanted(), signal);
  if (signal.aborted) return;
  if (isDenial(error) && listening !== wanted().join()) return connect();
  attempt.abort();
  const waiting = attempt = new AbortController();
  opened = false;
  if (!failures && !(error instanceof Refusal)) setConnection('connecting'); // a stream also ends when a rule changes
  else setConnection(error.status >= 400 && error.status < 500 ? 'refused' : 'offline', error);
  const wait = Math.min(longestWait, 500 * 2 ** failures++) * (0.5 + Math.random() / 2);
  setTimeout(() => waiting.signal.aborted || connect(), Math.max(wait, error.wait || 0));
}

function connect() {
  attempt.abort();
  const { signal } = attempt = new AbortController();
  listening = wanted().join();
  opened = false;
  heard = Date.now();
  listen(signal).catch(error => fail(error, signal));
  changed();
}

export const isResting = () => state.connection === 'resting';

const isOutdated = () => listening !== wanted().join() || opened && wanted().some(topic => !state.caughtUp.includes(topic));

// followTopics replaces a stream of other topics than are wanted. The old one runs until the pace allows that.
function followTopics() {
  clearTimeout(paceTimer);
  if (isResting() || state.connection === 'refused' || !isOutdated()) return;
  const wait = streamPace.wait();
  if (wait) {
    paceTimer = setTimeout(followTopics, wait);
    return;
  }
  streamPace.spend();
  connect();
}

// check finds what no event tells of: a dead socket, a server that hangs, and access that is back.
function check() {
  const now = Date.now();
  if (isResting()) return;
  if (now - heard > longestSilence) return connect(); // after a sleep, only the wall clock shows it
  if (state.trouble) return;
  if (now - retried > retryInterval) retryDenied();
  if (document.hidden || now - Math.max(heard, probed) < probeInterval) return;
  probed = now;
  const { signal } = attempt;
  probe(signal).catch(error => heard > now || fail(error, signal));
}

// rest leaves the stream to another tab.
export function rest() {
  attempt.abort();
  setConnection('resting');
}

// wake ends a rest, and replaces a stream that is in doubt.
export function wake() {
  if (isResting()) {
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
  watch(followTopics);
  addEventListener('online', reconnect);
  addEventListener('offline', reconnect);
  addEventListener('popstate', () => retryDenied([state.visiting]));
  setInterval(check, 2000);
  connect();
}
