// The blocks that views are made of.

import { el } from './dom.js';
import { icon } from './icons.js';

export const section = (title, { about, action }, ...children) =>
  el('section.panel', {}, el('header', {}, el('div', {}, el('h2', {}, title), about && el('p', {}, about)), action), children);

export const row = (main, detail, ...end) => el('li', {}, el('div', {}, el('div', {}, main), detail && el('small', {}, detail)), end);

export const empty = (title, ...children) => el('div.empty', {}, icon('rest'), el('h2', {}, title), children);

// fact is one line of a ul.facts: something that a party learns, or that is kept from it.
export const fact = (learnt, ...text) =>
  el('li', {}, learnt ? el('span.warn', {}, icon('eye')) : el('span.good', {}, icon('lock')), el('span', {}, text));

// declared marks what the server's settings make, and a page therefore cannot change.
export const declared = () => el('span.badge', {}, 'in the settings');
