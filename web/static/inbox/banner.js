// Says why messages do not arrive.

import { fill } from '../shared/dom.js';
import { frame } from '../shared/frame.js';
import { link } from './router.js';
import { login } from './session.js';
import { nameOf, state } from './state.js';

const maxNamed = 3;

let drawn;

function connectionTrouble() {
  if (state.connection === 'offline') return 'Offline. What you miss arrives when the server is back in reach.';
  if (state.connection !== 'refused') return null;
  const what = state.trouble.status === 429 ? 'The server asks for a pause' : 'The server refuses the inbox';
  return `${what}. ${state.trouble.message}. The inbox keeps trying.`;
}

const closedTopics = topics => topics.length > 0 && [
  'No messages arrive from ',
  topics.slice(0, maxNamed).map((topic, i) => [i > 0 && ', ', link('a', `/${topic}`, nameOf(topic))]),
  topics.length > maxNamed && ` and ${topics.length - maxNamed} more`,
  login ? ': your account has no access.' : ': reading takes a login.',
];

export function drawBanner() {
  const trouble = connectionTrouble();
  const closed = state.topics.filter(topic => state.denied.has(topic) && topic !== state.visiting);
  const picture = JSON.stringify([trouble, closed.map(nameOf)]);
  if (picture !== drawn) fill(frame.banner, trouble ?? closedTopics(closed));
  drawn = picture;
}
