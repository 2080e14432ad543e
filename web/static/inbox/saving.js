// Keeps each change to the messages in the database, and tells the other windows of it.

import { toast } from '../shared/frame.js';
import { openDatabase, write } from './database.js';
import { apply, forgetTopics, markRead, merge, recordOf, trim, unsaved } from './messages.js';
import { recall, stillLoggedIn } from './session.js';
import { changed, state, watch } from './state.js';

const windows = new BroadcastChannel('tacet-messages');

let savedProgress;
let busy = false;
let warned = false;

const subscribed = topic => state.topics.includes(topic);

function warn() {
  if (!warned) toast('This browser cannot store messages. After a reload it has only those that the server still has.');
  warned = true;
}

// A resting window has no progress of its own.
const progress = () => state.connection !== 'resting' && { cursor: state.cursor, caughtUp: state.caughtUp.filter(subscribed) };

// save reports whether it has written something. The messages of a visited topic stay unsaved until it is subscribed to.
export async function save() {
  trim();
  const ids = [...unsaved].filter(id => !recordOf(id) || subscribed(recordOf(id).topic));
  const reached = progress();
  if (!stillLoggedIn() || !ids.length && JSON.stringify(reached) === savedProgress) return false;
  const records = ids.map(recordOf).filter(Boolean);
  for (const id of ids) unsaved.delete(id);
  savedProgress = JSON.stringify(reached);
  const written = write(records, ids.filter(id => !recordOf(id)), reached);
  windows.postMessage({ records, reached });
  try {
    await written;
    return true;
  } catch {
    for (const id of ids) unsaved.add(id);
    warn();
    return false;
  }
}

// saveInTurn lets changes gather while the database is at work.
async function saveInTurn() {
  if (busy) return;
  busy = true;
  while (await save());
  busy = false;
}

function hear({ data: { records, reached } }) {
  if (!stillLoggedIn()) return;
  merge(records);
  if (reached && state.connection === 'resting') Object.assign(state, reached);
  if (records.length) changed();
}

// The first release kept its messages in local storage.
async function importOldMessages() {
  const old = recall('inbox');
  if (!old) return;
  for (const { read, ...event } of old.messages) {
    apply(event);
    if (read) markRead([event]);
  }
  Object.assign(state, { cursor: old.cursor, caughtUp: old.caughtUp });
  if (await save()) localStorage.removeItem('tacet.inbox');
}

// startSaving first loads what is kept.
export async function startSaving() {
  windows.onmessage = hear;
  try {
    const kept = await openDatabase();
    merge(kept.records);
    Object.assign(state, kept.progress);
    await importOldMessages();
  } catch {
    warn();
  }
  state.caughtUp = state.caughtUp.filter(subscribed);
  forgetTopics(topic => !subscribed(topic));
  watch(saveInTurn);
  addEventListener('pagehide', save);
}
