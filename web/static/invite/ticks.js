// The lines that tick themselves off as the server hears from the phone.

import { el, say } from '../shared/dom.js';
import { icon } from '../shared/icons.js';

const wording = {
  connected: ['Waiting for the phone to connect', 'The phone is connected'],
  arrived: ['Waiting for the welcome message to arrive', 'The welcome message has arrived'],
  registered: ['Waiting for a chat app', 'A chat app has registered'],
};

// Autopush carries no welcome, and the order is another.
const autopushWording = {
  connected: ['Waiting for it to connect', 'It is connected'],
  registered: ['Waiting for an app or a site to register', 'An app or a site has registered'],
  arrived: ['Waiting for a first notification', 'A notification has arrived'],
};

export const tick = (name, [waiting, done] = wording[name]) =>
  el('p.tick', { role: 'status', 'data-tick': name, 'data-waiting': waiting, 'data-done': done }, icon('check'), el('span', {}, waiting));

export const autopushTicks = () => Object.entries(autopushWording).map(([name, words]) => tick(name, words));

// showProgress reports whether anything is still awaited.
export function showProgress(status) {
  for (const node of document.querySelectorAll('.tick')) {
    const done = status[node.dataset.tick];
    node.classList.toggle('done', done);
    say(node.lastChild, done ? node.dataset.done : node.dataset.waiting);
  }
  return document.querySelector('.tick:not(.done)') !== null;
}
