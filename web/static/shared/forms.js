// Forms and their fields.

import { once } from './buttons.js';
import { el, fill, say } from './dom.js';

export const field = (label, control, hint) => el('label.field', {}, el('span', {}, label), control, hint && el('small', {}, hint));

export const input = (name, attributes) =>
  el('input', { name, required: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false', ...attributes });

export const password = (name, autocomplete, attributes) => input(name, { type: 'password', autocomplete, ...attributes });

export const topicRule = 'A topic is 1 to 64 letters, digits, _ and -';

const topicName = /[\-\w]{1,64}/.source;

export const isTopicName = name => new RegExp(`^${topicName}$`).test(name);

export const topicInput = value => input('topic', { value, pattern: `\\s*${topicName}\\s*`, title: topicRule });

export const splitList = text => text.split(/[\s,]+/).filter(Boolean);

// select takes pairs of a value and its label.
export const select = (name, options, chosen) =>
  el('select', { name }, options.map(([value, label]) => el('option', { value, selected: value === chosen }, label)));

// form calls submit with its values by name. Any text but a password or a message is trimmed.
export function form({ action, kind = 'primary', layout = 'stack', beside }, children, submit) {
  const problem = el('p.problem', { role: 'alert' });
  const onsubmit = once(node => {
    say(problem, '');
    const tidy = (name, value) => (node.elements[name].type === 'text' ? value.trim() : value);
    return submit(Object.fromEntries([...new FormData(node)].map(([name, value]) => [name, tidy(name, value)])), node);
  }, (text, remedy) => {
    fill(problem, text, remedy);
    problem.scrollIntoView({ block: 'nearest' }); // a form can be taller than a phone
  });
  return el(`form.${layout}`, { onsubmit }, children, el('div.buttons', {}, beside, el(`button.${kind}`, {}, action)), problem);
}
