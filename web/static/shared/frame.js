// What surrounds a view on either page: navigation, title, banner and toast.

import { el, fill, say } from './dom.js';
import { icon } from './icons.js';
import { ignoreStrayTaps } from './taps.js';

const logo = new URL('icon.svg', import.meta.url);

export const brand = (...after) => el('p.brand', {}, el('img', { src: logo, alt: '', width: 26, height: 26 }), 'tacet', after);

export const frame = {
  places: el('div'),
  account: el('footer'),
  menu: el('button.bare', { id: 'menu', popovertarget: 'nav', 'aria-label': 'Menu' }, icon('menu')),
  banner: el('p.banner', { id: 'connection', role: 'status' }),
};

const nav = el('nav', { id: 'nav', popover: true });
const title = el('h1', { tabindex: -1 });
const tools = el('div.buttons');
const content = el('div.content');
const note = el('p', { id: 'toast', role: 'status' });
let toastTimer;

export const focusTitle = () => title.focus();

export const setTitle = text => say(title, text);

// keepFocusClear tells the style sheet how much of the page the sticky parts cover.
function keepFocusClear(...covers) {
  const observer = new ResizeObserver(() => content.style.setProperty('--covered', `${covers.reduce((sum, node) => sum + node.offsetHeight, 0)}px`));
  for (const node of covers) observer.observe(node);
}

// mount puts the frame into the page. The label names its navigation.
export function mount(label, heading) {
  nav.ariaLabel = label;
  // The scrim lies beside the open menu, and takes the tap that would otherwise close it and also press what is under it.
  fill(nav, heading, frame.places, frame.account, el('span.scrim', { onclick: () => nav.hidePopover() }));
  nav.addEventListener('focusout', ({ relatedTarget }) => relatedTarget?.closest('.content') && nav.togglePopover(false));
  const top = el('header.top', {}, frame.menu, title, tools);
  document.body.append(el('button.skip', { onclick: focusTitle }, 'Skip to the content'), nav, el('main', {}, top, frame.banner, content), note);
  keepFocusClear(top, frame.banner);
  ignoreStrayTaps();
}

// A view has a title and a node, and perhaps tools. A gated one has the page to itself.
export function show(view) {
  document.body.classList.toggle('gated', Boolean(view.gated));
  setTitle(view.title);
  fill(tools, view.tools);
  fill(content, view.node);
}

// arrive does for a move between views what loading a page would.
export function arrive() {
  if (nav.matches(':popover-open')) nav.hidePopover();
  scrollTo(0, 0);
  (content.querySelector('[autofocus]') ?? title).focus();
}

// A toast with a button stays longer.
export function toast(text, action) {
  if (note.contains(document.activeElement)) title.focus({ preventScroll: true });
  fill(note, text, action);
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => note.matches(':focus-within') || toast(''), action ? 12_000 : 5000);
}
