// The messages that this browser has. Each is a record: the server's event, with
//
//   order    its place among those of the same second
//   read     whether it has been read
//   gone     that it is not to be shown. Only enough is left to know it when the server sends it again
//   version  when it was last changed here, or 0. Between windows, the later version wins
//
// A record is replaced, and never changed.

import { changed, state } from './state.js';

// Each topic has this room for itself, and as much again for records that are gone.
const maxPerTopic = 10_000;

const records = new Map(); // by ID
const topics = new Map(); // for each, a set of its records
const current = new Map(); // for each sequence, the record that is shown
const lists = new Map(); // for each topic, what listsOf has worked out
let merged = { parts: [], messages: [] }; // what messagesOf has worked out for all topics
let lastOrder = 0;

// unsaved has the IDs of the records that were changed or erased since they were last saved.
export const unsaved = new Set();

export const recordOf = id => records.get(id);

export const sequenceOf = m => `${m.topic}/${m.sequence_id ?? m.id}`;

function release(record) {
  records.delete(record.id);
  topics.get(record.topic).delete(record);
  if (current.get(sequenceOf(record)) === record) current.delete(sequenceOf(record));
  lists.delete(record.topic);
}

function hold(record) {
  if (records.has(record.id)) release(records.get(record.id));
  records.set(record.id, record);
  topics.set(record.topic, (topics.get(record.topic) ?? new Set()).add(record));
  if (!record.gone) current.set(sequenceOf(record), record);
  lists.delete(record.topic);
  lastOrder = Math.max(lastOrder, record.order);
  changed();
}

function put(record) {
  hold(record);
  unsaved.add(record.id);
}

function erase(record) {
  release(record);
  unsaved.add(record.id);
}

const revise = record => put({ ...record, version: Math.max(Date.now(), (records.get(record.id)?.version ?? 0) + 1) });

const remnantOf = ({ id, topic, time, order }) => ({ id, topic, time, order, read: true, gone: true, version: 0 });

// merge takes records from the database or another window. If that was behind, it is put right.
export function merge(others) {
  for (const other of others) {
    const own = records.get(other.id);
    if (!own || own.version < other.version) hold(other);
    else if (own.version > other.version) unsaved.add(own.id);
  }
}

// apply takes one event of a stream or poll, and reports whether it was news. No event counts twice.
export function apply(event) {
  if (!['message', 'message_clear', 'message_delete'].includes(event.event) || records.has(event.id)) return false;
  const record = { ...event, order: lastOrder + 1, version: 0 };
  const old = current.get(sequenceOf(event));
  const outdated = old?.time > event.time;
  if (old && !outdated) revise(event.event === 'message_clear' ? { ...old, read: true } : remnantOf(old));
  put(event.event === 'message' && !outdated ? record : remnantOf(record));
  return !outdated;
}

// replaceAll applies a topic's events as if none had been seen or removed, and returns how many messages that adds.
export function replaceAll(topic, events) {
  const before = messagesOf(topic).length;
  const ids = events.map(event => event.id);
  for (const record of held(ids)) erase(record);
  events.forEach(apply);
  for (const record of held(ids)) revise({ ...record, read: true });
  return Math.max(0, messagesOf(topic).length - before);
}

const held = ids => ids.map(recordOf).filter(Boolean);

// markRead returns those that were unread.
export function markRead(messages) {
  const unread = held(messages.filter(m => !m.read).map(m => m.id)).filter(m => !m.read);
  for (const m of unread) revise({ ...m, read: true });
  return unread;
}

// remove returns what restore needs to undo it.
export function remove(messages) {
  const removed = held(messages.map(m => m.id)).filter(m => !m.gone);
  for (const m of removed) revise(remnantOf(m));
  return removed;
}

export function restore(removed) {
  for (const m of removed) if (records.has(m.id) && !current.has(sequenceOf(m))) revise(m);
}

export function forgetTopics(unwanted) {
  for (const [topic, its] of topics) {
    if (!unwanted(topic)) continue;
    its.forEach(erase);
    topics.delete(topic);
    lists.delete(topic);
  }
}

// trim erases the oldest of a topic that has too many.
export function trim() {
  for (const [topic, its] of topics) {
    if (its.size <= maxPerTopic || topic === state.untrimmed) continue;
    const { all, shown } = listsOf(topic);
    const excess = [all.filter(m => m.gone), shown].flatMap(list => list.slice(maxPerTopic));
    excess.forEach(erase);
    if (excess.length) changed();
  }
}

const newestFirst = (a, b) => b.time - a.time || b.order - a.order;

function listsOf(topic) {
  if (!lists.has(topic)) {
    const all = [...topics.get(topic) ?? []].sort(newestFirst);
    const shown = all.filter(m => !m.gone);
    lists.set(topic, { all, shown, unread: shown.filter(m => !m.read).length });
  }
  return lists.get(topic);
}

// recordsOf includes those that are gone. Like messagesOf, it has the newest first, and is the same array until something changes.
export const recordsOf = topic => listsOf(topic).all;

// messagesOf returns those of all subscribed topics if it is given none.
export function messagesOf(topic) {
  if (topic) return listsOf(topic).shown;
  const parts = state.topics.map(messagesOf);
  if (parts.length !== merged.parts.length || parts.some((part, i) => part !== merged.parts[i])) {
    merged = { parts, messages: parts.flat().sort(newestFirst) };
  }
  return merged.messages;
}

// unreadIn leaves the muted topics out of the sum of all.
export const unreadIn = topic =>
  (topic ? listsOf(topic).unread : state.topics.filter(other => !state.muted.includes(other)).reduce((sum, other) => sum + unreadIn(other), 0));
