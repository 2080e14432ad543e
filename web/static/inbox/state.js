// What the page shows beside its messages: topics, and how far the stream has been read.

import { recall } from './session.js';

// keptChoices are what the user has set, as the last window kept them.
export const keptChoices = () => ({
  topics: recall('topics') ?? [],
  names: new Map(recall('names')),
  muted: recall('muted') ?? [],
  notification: recall('notification') ?? {}, // as in the account: sound and min_priority
});

export const state = {
  ...keptChoices(),
  cursor: null, // all of caughtUp has been read up to here
  caughtUp: [],

  visiting: null, // a topic that is open without a subscription
  untrimmed: null, // an open topic that was fetched again, and may hold more than is kept
  denied: new Set(),
  account: null,
  connection: 'connecting', // or live, offline, refused, or resting while another tab has the stream
  trouble: null, // the error, while offline or refused
};

export const nameOf = topic => state.names.get(topic) ?? topic;

const watchers = [];
let pending = false;

export const watch = watcher => watchers.push(watcher);

// changed tells the watchers once for a whole batch of changes.
export function changed() {
  if (pending) return;
  pending = true;
  queueMicrotask(() => {
    pending = false;
    for (const watcher of watchers) watcher();
  });
}
