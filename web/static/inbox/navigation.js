// The list of topics, with what is unread in each.

import { button } from '../shared/buttons.js';
import { el, fill } from '../shared/dom.js';
import { frame } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { config } from './config.js';
import { link } from './router.js';
import { login } from './session.js';
import { state, unreadIn } from './state.js';
import { askToSubscribe } from './topics.js';

let drawn;

function place([path, mark, label, unread]) {
  const node = link('a.item', path, icon(mark), el('span', {}, label), unread > 0 && el('b', {}, unread, el('span.unseen', {}, ' unread')));
  if (path === location.pathname) node.setAttribute('aria-current', 'page');
  return node;
}

export function drawNavigation() {
  const all = [config.app_root, 'inbox', 'All messages', unreadIn()];
  const topics = state.topics.map(topic => [`/${topic}`, state.denied.has(topic) ? 'lock' : 'hash', topic, unreadIn(topic)]);
  const account = [['/settings', 'sliders', 'Settings'], ...(!login && (config.enable_login || config.enable_signup) ? [['/login', 'user', 'Log in']] : [])];
  const picture = JSON.stringify([all, topics, account, location.pathname]);
  if (picture === drawn) return;
  drawn = picture;

  const controls = () => [...document.querySelectorAll('nav .item')];
  const focused = controls().indexOf(document.activeElement);
  fill(frame.places, place(all), el('h2', {}, 'Topics'), topics.map(place), button([icon('plus'), 'Subscribe'], askToSubscribe, { kind: 'item' }));
  fill(frame.account, account.map(place));
  controls()[focused]?.focus();
}
