// The lines that tick themselves off as the server hears from the phone.

import { el, say } from '../shared/dom.js';
import { icon } from '../shared/icons.js';

const wording = {
  connected: ['Waiting for the phone to connect', 'The phone is connected'],
  arrived: ['Waiting for the welcome message to arrive', 'The welcome message has arrived'],
  registered: ['Waiting for a chat app', 'A chat app has registered'],
};

export const tick = name => el('p.tick', { role: 'status', 'data-tick': name }, icon('check'), el('span', {}, wording[name][0]));

// showProgress reports whether anything is still awaited.
export function showProgress(status) {
  for (const node of document.querySelectorAll('.tick')) {
    const done = status[node.dataset.tick];
    node.classList.toggle('done', done);
    say(node.lastChild, wording[node.dataset.tick][Number(done)]);
  }
  return document.querySelector('.tick:not(.done)') !== null;
}
