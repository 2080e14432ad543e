// The view of one topic's messages, or of all.

import { button, iconButton } from '../shared/buttons.js';
import { confirm } from '../shared/dialogs.js';
import { el, fill, say } from '../shared/dom.js';
import { focusTitle, setTitle } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { empty } from '../shared/panels.js';
import { read } from './account.js';
import { newCard } from './card.js';
import { askToLogIn } from './login.js';
import { messagesOf } from './messages.js';
import { showOptions } from './options.js';
import { askToPublish } from './publish.js';
import { login } from './session.js';
import { nameOf, state } from './state.js';
import { askToSubscribe, subscribe, unsubscribe } from './topics.js';

const pageLength = 100;

const searchable = new WeakMap();

const folded = text => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

function matches(m, words) {
  if (!searchable.has(m)) searchable.set(m, folded([m.topic, m.title, m.message, m.tags, m.attachment?.name].join(' ')));
  return words.every(word => searchable.get(m).includes(word) || folded(state.names.get(m.topic) ?? '').includes(word));
}

// Each says why there is nothing to show.
const vacancies = {
  denied: () => empty('This topic is closed',
    el('p', {}, login ? 'Your account may not read it. An admin can add a rule.' : 'It can be read only with a login.'),
    !login && button('Log in', () => askToLogIn(), { kind: 'primary' })),
  loading: () => el('div.empty', {}, el('p', {}, 'Waiting for the server…')),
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
  const search = el('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search the messages', 'aria-keyshortcuts': '/', oninput: searchAnew });
  const readAll = button('Mark all read', () => {
    read(found);
    focusTitle(); // the button is about to go
  }, { kind: 'quiet' });
  const join = button('Subscribe', () => subscribe(topic).then(() => leave.focus()));
  const leave = button('Unsubscribe', () =>
    confirm(`Unsubscribe from ${nameOf(topic)}?`, 'Its messages are removed from this browser.', 'Unsubscribe', () => unsubscribe(topic)), { kind: 'quiet' });
  const filter = el('div.filter', {}, search, topic ? [join, leave, iconButton('more', 'Topic options', () => showOptions(topic))] : readAll);
  const list = el('div.feed');
  const older = button('Show older', showOlder, { kind: 'older' });
  const vacancy = el('div');
  const fresh = new Set(); // read by opening this view, and still marked while it stays
  let found = []; // newest first
  let length = pageLength; // how many of them are drawn
  let cards = new Map();
  let shownVacancy;

  function whyEmpty(all) {
    if (state.denied.has(topic)) return 'denied';
    if (all.length) return 'unmatched';
    if (state.connection === 'connecting') return null;
    if (!topic) return state.topics.length ? 'quiet' : 'unsubscribed';
    return state.caughtUp.includes(topic) ? 'quiet' : 'loading';
  }

  function searchAnew() {
    length = pageLength;
    update();
  }

  function showOlder() {
    const last = list.lastElementChild;
    length += pageLength;
    update();
    last?.nextElementSibling?.lastElementChild.focus({ preventScroll: true });
  }

  function update() {
    const all = messagesOf(topic);
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    found = words.length ? all.filter(m => matches(m, words)) : all;
    const shown = found.slice(0, length);
    cards = new Map(shown.map(m => [m.id, cards.get(m.id) ?? newCard(m, !topic)]));
    if (topic && !document.hidden) {
      for (const m of found) if (!m.read) fresh.add(m.id);
      read(found);
    }
    for (const m of shown) cards.get(m.id).update(!m.read || fresh.has(m.id));
    arrange(list, Array.from(cards.values(), card => card.node));

    search.hidden = !all.length;
    older.hidden = found.length <= length;
    readAll.hidden = found.every(m => m.read);
    say(readAll, words.length ? 'Mark these read' : 'Mark all read');
    if (topic) setTitle(nameOf(topic));
    leave.hidden = !state.topics.includes(topic);
    join.hidden = !leave.hidden || state.denied.has(topic);
    const why = shown.length && !state.denied.has(topic) ? null : whyEmpty(all);
    if (why !== shownVacancy) fill(vacancy, vacancies[why]?.(topic));
    shownVacancy = why;
  }

  return {
    title: topic ?? 'All messages', topic, update,
    tools: button([icon('send'), 'Publish'], () => askToPublish(topic), { kind: 'primary' }),
    node: [filter, vacancy, list, older],
  };
}
