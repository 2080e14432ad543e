// Subscriptions: the account's if there is a login, and otherwise this browser's.

import { button } from '../shared/buttons.js';
import { prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { field, isTopicName, topicInput } from '../shared/forms.js';
import { queue, unqueue } from './account.js';
import { config } from './config.js';
import { explainDenial } from './login.js';
import { forgetTopics } from './messages.js';
import { streamPace } from './pace.js';
import { go } from './router.js';
import { api, keep, login } from './session.js';
import { changed, keptChoices, nameOf, state } from './state.js';

// A stream takes 150, of which one may be a visited topic and one the account's own.
const maxTopics = 148;

export const isTopic = name => isTopicName(name) && !config.disallowed_topics.includes(name);

const isShown = topic => state.topics.includes(topic) || topic === state.visiting;

function forgetOthers() {
  state.caughtUp = state.caughtUp.filter(isShown);
  state.denied = new Set([...state.denied].filter(isShown));
  forgetTopics(topic => !isShown(topic));
  changed();
}

// setTopics takes the names as pairs of a topic and what it is called.
export function setTopics(topics, names = state.names) {
  const allowed = [...new Set(topics)].filter(isTopic).slice(0, maxTopics);
  state.names = new Map([...names].filter(([topic, name]) => name && allowed.includes(topic)));
  state.topics = allowed.sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  keep('names', [...state.names]);
  keep('topics', state.topics);
  forgetOthers();
}

// Another window has changed them.
addEventListener('storage', ({ key }) => {
  if (!Object.keys(keptChoices()).some(name => key === `tacet.${name}`)) return;
  Object.assign(state, keptChoices());
  forgetOthers();
});

// subscribe does not ask first while requests are being spared. The stream then finds a closed topic.
export async function subscribe(topic, signal) {
  if (state.topics.includes(topic)) return;
  if (!isTopic(topic)) throw new Error('The server keeps this name for itself');
  if (state.topics.length >= maxTopics) throw new Error(`The inbox holds ${maxTopics} topics at most`);
  if (!state.caughtUp.includes(topic) && !streamPace.wait()) {
    await api('GET', `/${topic}/auth`, undefined, { signal }).catch(explainDenial('read', { path: `/${topic}` }));
  }
  state.denied.delete(topic);
  queue(topic, { added: true });
  setTopics([...state.topics, topic]);
}

export async function unsubscribe(topic) {
  if (login) await api('DELETE', '/v1/account/subscription', undefined, { headers: { 'X-BaseURL': location.origin, 'X-Topic': topic } });
  unqueue(topic);
  setMuted(topic, false);
  go(config.app_root);
  setTopics(state.topics.filter(other => other !== topic));
}

export function rename(topic, name) {
  queue(topic, { display_name: name });
  setTopics(state.topics, new Map(state.names).set(topic, name));
}

export function setMuted(topic, muted) {
  state.muted = [...state.muted.filter(other => other !== topic), ...(muted ? [topic] : [])];
  keep('muted', state.muted);
  changed();
}

export function visit(topic) {
  state.visiting = topic;
  state.untrimmed = null;
  forgetOthers();
}

// randomName has about 98 bits, and no u, so that it is never taken for an endpoint.
function randomName() {
  const letters = 'abcdefghjkmnpqrstvwxyz23456789';
  return Array.from(crypto.getRandomValues(new Uint32Array(20)), n => letters[n % letters.length]).join('');
}

export function askToSubscribe() {
  const name = topicInput();
  prompt('Subscribe to a topic', { action: 'Subscribe' }, [
    el('div.inline', {}, field('Topic', name), button('Random name', () => { name.value = randomName(); })),
    el('small', {}, 'Unless a rule protects it, anyone who knows a topic’s name can read it. A random name cannot be guessed.'),
  ], async ({ topic }, signal) => {
    await subscribe(topic, signal);
    go(`/${topic}`);
  });
}
