// Moves between the inbox's paths without loading the page again.

import { el } from '../shared/dom.js';

export function go(path) {
  if (path !== location.pathname) history.pushState(null, '', path);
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
