// The view of one topic's messages, or of all.

import { button } from '../shared/buttons.js';
import { confirm } from '../shared/dialogs.js';
import { el, fill } from '../shared/dom.js';
import { focusTitle } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { empty } from '../shared/panels.js';
import { newCard } from './card.js';
import { askToLogIn } from './login.js';
import { askToPublish } from './publish.js';
import { login } from './session.js';
import { markRead, messagesOf, state } from './state.js';
import { askToSubscribe, subscribe, unsubscribe } from './topics.js';

const folded = text => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

function matches(m, words) {
  const text = words.length && folded([m.topic, m.title, m.message, m.tags, m.attachment?.name].join(' '));
  return words.every(word => text.includes(word));
}

// Each says why there is nothing to show.
const vacancies = {
  denied: () => empty('This topic is closed',
    el('p', {}, login ? 'Your account may not read it. An admin can add a rule.' : 'It can be read only with a login.'),
    !login && button('Log in', askToLogIn, { kind: 'primary' })),
  unmatched: () => empty('Nothing matches'),
  unsubscribed: () => empty('All quiet', el('p', {}, 'Subscribe to a topic, and what is sent to it appears here at once.'),
    button('Subscribe to a topic', askToSubscribe, { kind: 'primary' })),
  quiet: topic => empty('All quiet', el('p', {}, 'New messages appear here at once. To send one from a script:'),
    el('pre', {}, `curl -d "Hello" ${location.origin}/${topic ?? state.topics[0]}`)),
};

// arrange moves no node that stays, which would lose its focus and reload its frames.
function arrange(parent, nodes) {
  const staying = new Set(nodes);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

export function feedView(topic) {
  const search = el('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search the messages', 'aria-keyshortcuts': '/', oninput: update });
  const readAll = button('Mark all read', () => {
    markRead(messagesOf());
    focusTitle(); // the button is about to go
  }, { kind: 'quiet' });
  const join = button('Subscribe', () => subscribe(topic).then(() => leave.focus()));
  const leave = button('Unsubscribe', () =>
    confirm(`Unsubscribe from ${topic}?`, 'Its messages are removed from this browser.', 'Unsubscribe', () => unsubscribe(topic)), { kind: 'quiet' });
  const filter = el('div.filter', {}, search, topic ? [join, leave] : readAll);
  const list = el('div.feed');
  const vacancy = el('div');
  const fresh = new Set(); // read by opening this view, and still marked while it stays
  let cards = new Map();
  let shownVacancy;

  function whyEmpty(all) {
    if (state.denied.has(topic)) return 'denied';
    if (all.length) return 'unmatched';
    if (!topic && !state.topics.length) return state.connection === 'connecting' ? null : 'unsubscribed';
    return state.connection === 'connecting' ? null : 'quiet';
  }

  function update() {
    const all = messagesOf(topic).reverse();
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    const shown = all.filter(m => matches(m, words));
    cards = new Map(shown.map(m => [m.id, cards.get(m.id) ?? newCard(m, !topic)]));
    if (topic && !document.hidden) {
      for (const m of all) if (!m.read) fresh.add(m.id);
      markRead(all);
    }
    for (const m of shown) cards.get(m.id).update(!m.read || fresh.has(m.id));
    arrange(list, Array.from(cards.values(), card => card.node));

    search.hidden = !all.length;
    readAll.hidden = all.every(m => m.read);
    leave.hidden = !state.topics.includes(topic);
    join.hidden = !leave.hidden || state.denied.has(topic);
    const why = shown.length && !state.denied.has(topic) ? null : whyEmpty(all);
    if (why !== shownVacancy) fill(vacancy, vacancies[why]?.(topic));
    shownVacancy = why;
  }

  return {
    title: topic ?? 'All messages', topic, update,
    tools: button([icon('send'), 'Publish'], () => askToPublish(topic), { kind: 'primary' }),
    node: [filter, vacancy, list],
  };
}
