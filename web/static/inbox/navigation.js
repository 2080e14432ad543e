// The list of topics, with what is unread in each.

import { button } from '../shared/buttons.js';
import { el, fill } from '../shared/dom.js';
import { frame } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { config } from './config.js';
import { unreadIn } from './messages.js';
import { link } from './router.js';
import { login } from './session.js';
import { nameOf, state } from './state.js';
import { askToSubscribe } from './topics.js';

const menuCount = el('b', { 'aria-hidden': 'true' });
let drawn;

function place([path, mark, label, unread]) {
  const node = link(mark === 'muted' ? 'a.item.muted' : 'a.item', path, icon(mark), el('span', {}, label), unread > 0 && el('b', {}, unread, el('span.unseen', {}, ' unread')));
  if (path === location.pathname) node.setAttribute('aria-current', 'page');
  return node;
}

const markOf = topic => (state.denied.has(topic) ? 'lock' : state.muted.includes(topic) ? 'muted' : 'hash');

export function drawNavigation() {
  const unread = unreadIn();
  const all = [config.app_root, 'inbox', 'All messages', unread];
  const topics = state.topics.map(topic => [`/${topic}`, markOf(topic), nameOf(topic), unreadIn(topic)]);
  const account = [['/settings', 'sliders', 'Settings'], ...(!login && (config.enable_login || config.enable_signup) ? [['/login', 'user', 'Log in']] : [])];
  const picture = JSON.stringify([all, topics, account, location.pathname]);
  if (picture === drawn) return;
  drawn = picture;

  const controls = () => [...document.querySelectorAll('nav .item')];
  const focused = controls().indexOf(document.activeElement);
  fill(frame.places, place(all), el('h2', {}, 'Topics'), topics.map(place), button([icon('plus'), 'Subscribe'], askToSubscribe, { kind: 'item' }));
  fill(frame.account, account.map(place));
  controls()[focused]?.focus();

  fill(menuCount, unread > 99 ? '99+' : unread || null);
  frame.menu.append(menuCount);
  frame.menu.ariaLabel = unread ? `Menu, ${unread} unread` : 'Menu';
}
