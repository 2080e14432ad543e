// Keeps the topics, their names and their read marks in step with the account. A change
// holds here at once, and waits in a queue, across reloads, until the server has it.

import { toast } from '../shared/frame.js';
import { Refusal } from '../shared/http.js';
import { applyMarks, marksOf } from './marks.js';
import { markRead, recordsOf, unreadIn } from './messages.js';
import { accountPace } from './pace.js';
import { api, keep, login, recall } from './session.js';
import { state } from './state.js';
import { setTopics } from './topics.js';

const maxBodyBytes = 30_000;

const applied = new WeakMap(); // for a list of records, the marks that it has been given
let loads = 0;
let timer;
let sending = false;

// For each topic: whether it is to be added, a new display_name, and a stamp that changes with every change.
const queued = () => new Map(recall('queue'));

const subscriptions = () => (state.account?.subscriptions ?? []).filter(s => s.base_url === location.origin);

const knownMarks = topic => subscriptions().find(s => s.topic === topic)?.read;

// queue sends a topic's read marks, and what else is given.
export function queue(topic, change) {
  if (!login) return;
  const all = queued();
  keep('queue', [...all.set(topic, { ...all.get(topic), ...change, stamp: Math.random() })]);
}

// queueAll moves a browser's own topics into the account that it is about to log in to.
export const queueAll = () => keep('queue', state.topics.map(topic => [topic, { added: true, display_name: state.names.get(topic) }]));

export const unqueue = topic => keep('queue', [...queued()].filter(([other]) => other !== topic));

export function queueMarks(messages) {
  for (const topic of new Set(messages.map(m => m.topic))) if (state.topics.includes(topic)) queue(topic);
}

export const read = messages => queueMarks(markRead(messages));

// loadAccount asks again if the answer may be older than what has happened since.
export async function loadAccount(signal) {
  if (!login) return;
  const choices = () => JSON.stringify([recall('topics'), recall('names'), recall('notification'), [...queued().keys()], loads]);
  const before = choices();
  const account = await api('GET', '/v1/account', undefined, { signal });
  if (account.username !== login.user) throw new Refusal('The server no longer has accounts', 401);
  if (before !== choices()) return loadAccount(signal);
  loads++;
  state.account = account;
  state.notification = account.notification ?? state.notification;
  keep('notification', state.notification);
  const waiting = [...queued()].map(([topic, change]) => ({ topic, ...change }));
  setTopics([...subscriptions(), ...waiting.filter(s => s.added)].map(s => s.topic),
    new Map([...subscriptions(), ...waiting].filter(s => s.display_name !== undefined).map(s => [s.topic, s.display_name])));
}

// nextBatch takes as much of the queue as fits into one request.
function nextBatch() {
  const batch = new Map();
  const changes = [];
  for (const [topic, { display_name: name, stamp }] of queued()) {
    if (new Blob([JSON.stringify(changes)]).size > maxBodyBytes) break;
    batch.set(topic, stamp);
    if (state.topics.includes(topic)) changes.push({ base_url: location.origin, topic, display_name: name, read: marksOf(topic, knownMarks(topic)) });
  }
  return { batch, changes };
}

async function sendQueue() {
  clearTimeout(timer);
  timer = null;
  if (sending || state.connection !== 'live' || !queued().size) return;
  sending = true;
  accountPace.spend();
  const { batch, changes } = nextBatch();
  const failure = await api('PATCH', '/v1/account/settings', { subscriptions: changes }, { keepalive: true }).then(() => null, error => error);
  const refused = [400, 409, 413].includes(failure?.status); // and would be again
  if (refused) toast(`The account did not take the change. ${failure.message}`);
  if (!failure || refused) keep('queue', [...queued()].filter(([topic, { stamp }]) => !batch.has(topic) || batch.get(topic) !== stamp));
  sending = false;
  sendSoon(failure ? 5000 : 0);
}

function sendSoon(wait = 0) {
  if (!sending && state.connection === 'live' && queued().size) timer ??= setTimeout(sendQueue, Math.max(wait, accountPace.wait()));
}

// followAccount marks what was read in other browsers, and sends what was changed in this one.
export function followAccount() {
  if (!login) return;
  for (const { topic, read: marks } of subscriptions()) {
    if (!marks || !unreadIn(topic) || applied.get(recordsOf(topic)) === marks) continue;
    applyMarks(topic, marks);
    applied.set(recordsOf(topic), marks);
  }
  sendSoon();
}

// A page that is hidden may never run again.
document.addEventListener('visibilitychange', () => login && document.hidden && sendQueue());
