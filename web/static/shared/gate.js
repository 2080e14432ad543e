// The view that asks who is there.

import { el } from './dom.js';
import { field, input, password } from './forms.js';
import { brand } from './frame.js';

export const nameField = () => field('User name', input('user', { autocomplete: 'username', autofocus: true }));

export const loginFields = () => [nameField(), field('Password', password('password', 'current-password'))];

export const gate = (title, ...children) => ({ title, gated: true, node: el('div.gate', {}, brand(), el('h1', {}, title), children) });
