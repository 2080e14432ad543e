// What surrounds a view on either page: navigation, title, banner and toast.

import { el, fill, say } from './dom.js';
import { icon } from './icons.js';

const logo = new URL('icon.svg', import.meta.url);

export const brand = (...after) => el('p.brand', {}, el('img', { src: logo, alt: '', width: 26, height: 26 }), 'tacet', after);

export const frame = {
  places: el('div'),
  account: el('footer'),
  banner: el('p.banner', { id: 'connection', role: 'status' }),
};

const nav = el('nav', { id: 'nav', popover: true });
const title = el('h1', { tabindex: -1 });
const tools = el('div.buttons');
const content = el('div');
const note = el('p', { id: 'toast', role: 'status' });
let toastTimer;

export const focusTitle = () => title.focus();

// mount puts the frame into the page. The label names its navigation.
export function mount(label, heading) {
  nav.ariaLabel = label;
  fill(nav, heading, frame.places, frame.account);
  const menu = el('button.bare', { id: 'menu', popovertarget: 'nav', 'aria-label': 'Menu' }, icon('menu'));
  document.body.append(el('button.skip', { onclick: focusTitle }, 'Skip to the content'), nav,
    el('main', {}, el('header.top', {}, menu, title, tools), frame.banner, content), note);
}

// A view has a title and a node, and perhaps tools. A gated one has the page to itself.
export function show(view) {
  document.body.classList.toggle('gated', Boolean(view.gated));
  say(title, view.title);
  fill(tools, view.tools);
  fill(content, view.node);
}

// arrive does for a move between views what loading a page would.
export function arrive() {
  if (nav.matches(':popover-open')) nav.hidePopover();
  scrollTo(0, 0);
  (content.querySelector('[autofocus]') ?? title).focus();
}

export function toast(text) {
  say(note, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(note, ''), 5000);
}
