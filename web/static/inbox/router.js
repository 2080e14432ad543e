// Moves between the inbox's paths without loading the page again.

import { el } from '../shared/dom.js';

// lastPlace is where the user is, or was before being asked who is there.
export const lastPlace = () => (['/login', '/signup'].includes(location.pathname) ? history.state?.from : location.pathname);

export function go(path) {
  if (path !== location.pathname) history.pushState({ from: lastPlace() }, '', path);
  dispatchEvent(new PopStateEvent('popstate'));
}

export const link = (selector, path, ...children) => el(selector, {
  href: path,
  onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(path);
  },
}, children);

// restart loads the page anew at a path. It finds the note in history.state.
export function restart(path, note = null) {
  history.replaceState(note, '', path);
  location.reload();
}
