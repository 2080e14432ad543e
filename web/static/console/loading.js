// Loads what a view shows, and says in the banner when that fails.

import { say } from '../shared/dom.js';
import { frame } from '../shared/frame.js';

const retryInterval = 2000;

const problems = new Map(); // by the load that has each

function report(load, problem) {
  if (problem) problems.set(load, problem);
  else problems.delete(load);
  const [first] = problems.values();
  say(frame.banner, first ? `${first}. What is shown may be out of date.` : '');
  document.body.classList.toggle('stale', problems.size > 0);
}

export const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

// watch loads and draws until the signal is aborted, and spares the server while the tab is hidden.
// A load that outlasts its patience counts as a problem until it ends. The result loads at once.
export function watch(interval, signal, load, draw, patience = 4000) {
  let latest = 0;

  async function reload() {
    const turn = ++latest;
    const unlessOvertaken = act => turn === latest && !signal.aborted && act();
    const timer = setTimeout(() => unlessOvertaken(() => report(load, 'The server does not answer')), patience);
    const problem = await load().then(data => unlessOvertaken(() => draw(data))).then(() => '', error => error.message);
    clearTimeout(timer);
    unlessOvertaken(() => report(load, problem));
  }

  signal.addEventListener('abort', () => report(load, ''));
  (async () => {
    while (!signal.aborted) {
      const hidden = document.hidden;
      if (!hidden) await reload();
      await pause(hidden || problems.has(load) ? Math.min(interval, retryInterval) : interval);
    }
  })();
  return reload;
}

const nameOf = control => control.ariaLabel ?? control.textContent;

// redraw is fill for what is loaded again and again. It leaves alone each child that looks the same,
// so a child must show all that its buttons act on. Where one is replaced, the focus passes to its successor.
export function redraw(node, ...children) {
  const [old, focused] = [[...node.childNodes], document.activeElement];
  const hadFocus = node.contains(focused);
  const wanted = children.flat(Infinity).filter(Boolean).map(child => {
    const same = old.findIndex(other => other.isEqualNode(child));
    return same < 0 ? child : old.splice(same, 1)[0];
  });
  for (const child of old) child.remove();
  wanted.forEach((child, i) => node.childNodes[i] === child || node.insertBefore(child, node.childNodes[i] ?? null));
  if (!hadFocus || document.activeElement === focused) return;
  const successor = [...node.querySelectorAll(focused.localName)].find(other => nameOf(other) === nameOf(focused));
  (successor ?? document.querySelector('h1')).focus({ preventScroll: true });
}
