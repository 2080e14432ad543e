// Subscriptions: the account's if there is a login, and otherwise this browser's.

import { button } from '../shared/buttons.js';
import { prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { field, isTopicName, topicInput } from '../shared/forms.js';
import { isDenial, Refusal } from '../shared/http.js';
import { config } from './config.js';
import { go } from './router.js';
import { api, keep, login, recall } from './session.js';
import { discard, state } from './state.js';

// A stream takes 150, of which one may be a visited topic and one the account's own.
const maxTopics = 148;

export const isTopic = name => isTopicName(name) && !config.disallowed_topics.includes(name);

function forgetOthers() {
  const shown = topic => state.topics.includes(topic) || topic === state.visiting;
  state.caughtUp = state.caughtUp.filter(shown);
  discard(m => !shown(m.topic));
}

function setTopics(topics) {
  state.topics = [...new Set(topics)].filter(isTopic).slice(0, maxTopics).sort((a, b) => a.localeCompare(b));
  keep('topics', state.topics);
  forgetOthers();
}

// Another window may be in use beside this one. A hidden tab catches up when it is shown.
addEventListener('storage', ({ key }) => key === 'tacet.topics' && !document.hidden && setTopics(recall('topics') ?? []));

export async function loadAccount() {
  if (!login) return;
  state.account = await api('GET', '/v1/account');
  if (state.account.username !== login.user) throw new Refusal('The server no longer has accounts', 401);
  setTopics((state.account.subscriptions ?? []).filter(s => s.base_url === location.origin).map(s => s.topic));
}

export const explainDenial = verb => error => {
  throw isDenial(error) ? new Error(login ? `Your account may not ${verb} this topic` : `It takes a login to ${verb} this topic`) : error;
};

export async function subscribe(topic) {
  if (state.topics.includes(topic)) return;
  if (state.topics.length >= maxTopics) throw new Error(`The inbox holds ${maxTopics} topics at most`);
  await api('GET', `/${topic}/auth`).catch(explainDenial('read'));
  if (login) await api('POST', '/v1/account/subscription', { base_url: location.origin, topic });
  state.denied.delete(topic);
  setTopics([...state.topics, topic]);
}

export async function unsubscribe(topic) {
  if (login) await api('DELETE', '/v1/account/subscription', undefined, { 'X-BaseURL': location.origin, 'X-Topic': topic });
  go(config.app_root);
  setTopics(state.topics.filter(other => other !== topic));
}

// visit also gives a closed topic another try.
export function visit(topic) {
  state.visiting = topic;
  state.denied.delete(topic);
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
  ], async ({ topic }) => {
    await subscribe(topic);
    go(`/${topic}`);
  });
}
