// What the page shows: topics, messages, and how far the stream has been read.

import { keep, recall } from './session.js';

const maxMessages = 1000;
const maxKeptCharacters = 1_500_000;

export const state = {
  topics: recall('topics') ?? [],
  messages: [], // oldest first
  cursor: null, // all of caughtUp has been read up to here
  caughtUp: [],
  emojis: [], // pairs of a tag and its emoji
  ...recall('inbox'),

  visiting: null, // a topic that is open without a subscription
  denied: new Set(),
  account: null,
  connection: 'connecting', // or live, offline, or resting while another tab has the stream
};

const watchers = [];
let pending = false;
let saveTimer;

export const watch = watcher => watchers.push(watcher);

// changed tells the watchers once for a whole batch of changes.
export function changed() {
  saveTimer ??= setTimeout(save, 500);
  if (pending) return;
  pending = true;
  queueMicrotask(() => {
    pending = false;
    for (const watcher of watchers) watcher();
  });
}

// save writes messages and cursor as one value, so that they always agree.
function save() {
  clearTimeout(saveTimer);
  saveTimer = null;
  if (state.connection === 'resting') return; // the other tab knows better
  const { topics, cursor, emojis } = state;
  const subscribed = topic => topics.includes(topic);
  for (let room = maxKeptCharacters; room > 1000; room /= 2) {
    let used = 0;
    const messages = state.messages.filter(m => subscribed(m.topic)).reverse().filter(m => {
      const length = JSON.stringify(m).length;
      return used + length <= room && (used += length);
    }).reverse();
    if (keep('inbox', { messages, cursor, emojis, caughtUp: state.caughtUp.filter(subscribed) })) return;
  }
}

export const flush = () => saveTimer && save();

// adopt takes over what another tab has read meanwhile.
export function adopt() {
  Object.assign(state, recall('inbox'), { topics: recall('topics') ?? [] });
  changed();
}

addEventListener('pagehide', flush);
addEventListener('blur', flush);

export const sequenceOf = m => `${m.topic}/${m.sequence_id ?? m.id}`;

// apply takes one event of a stream or poll, and reports whether it is a new message.
export function apply(event) {
  const sequence = sequenceOf(event);
  const old = state.messages.find(m => sequenceOf(m) === sequence);
  const isNew = event.event === 'message' && old?.id !== event.id;
  if (event.event === 'message_clear' && old) old.read = true;
  if (old && (isNew || event.event === 'message_delete')) discard(m => m === old);
  if (isNew) {
    state.messages.splice(state.messages.findLastIndex(m => m.time <= event.time) + 1, 0, event);
    state.messages.splice(0, state.messages.length - maxMessages);
  }
  changed();
  return isNew;
}

export function discard(unwanted) {
  state.messages = state.messages.filter(m => !unwanted(m));
  changed();
}

export function markRead(messages) {
  const unread = messages.filter(m => !m.read);
  for (const m of unread) m.read = true;
  if (unread.length) changed();
}

export const messagesOf = topic => state.messages.filter(m => (topic ? m.topic === topic : state.topics.includes(m.topic)));

export const unreadIn = topic => messagesOf(topic).filter(m => !m.read).length;
