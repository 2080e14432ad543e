// Asks the server which tags are emojis, and remembers.

import { ask } from '../shared/http.js';
import { keep, patience, recall } from './session.js';
import { changed, state } from './state.js';

const maxAtOnce = 200;
const maxRemembered = 2000;

const known = new Map(recall('emojis'));
const asked = new Set();
let asking = false;

// emojiOf returns '' for a plain tag, and undefined while the answer is on its way.
export function emojiOf(tag) {
  if (!/^[-+\w]{1,60}$/.test(tag)) return '';
  if (known.has(tag)) return known.get(tag);
  if (state.connection === 'offline') return '';
  if (asked.size < maxAtOnce) asked.add(tag);
  if (!asking) queueMicrotask(lookUp);
  asking = true;
}

async function lookUp() {
  const tags = [...asked];
  asked.clear();
  try {
    const found = new Map(Object.entries(await ask('GET', '/v1/emoji', { headers: { 'X-Tags': tags.join() }, patience })));
    for (const tag of tags) known.set(tag, found.get(tag) ?? '');
    keep('emojis', [...known].slice(-maxRemembered));
    changed();
  } catch {
    // The next change asks again.
  }
  asking = false;
}
