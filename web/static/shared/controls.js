// Buttons, forms and dialogs, each of which shows its own failure.

import { byID, el, fill, icon, say } from './dom.js';

let toastTimer;

export function toast(text) {
  say(byID('toast'), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(byID('toast'), ''), 5000);
}

// once runs one call of act at a time. The control is not disabled, which would lose the focus.
const once = (act, fail) => async event => {
  event.preventDefault();
  const control = event.currentTarget;
  if (control.hasAttribute('aria-busy')) return;
  control.setAttribute('aria-busy', 'true');
  try {
    await act(control);
  } catch (error) {
    fail(error.message);
  } finally {
    control.removeAttribute('aria-busy');
  }
};

export const button = (label, act, { kind = 'plain', ...attributes } = {}) =>
  el(`button.${kind}`, { type: 'button', onclick: once(act, toast), ...attributes }, label);

export const iconButton = (name, label, act) => button(icon(name), act, { kind: 'bare', 'aria-label': label, title: label });

export const field = (label, control, hint) => el('label.field', {}, el('span', {}, label), control, hint && el('small', {}, hint));

export const input = (name, attributes) =>
  el('input', { name, required: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false', ...attributes });

export const password = (name, autocomplete) => input(name, { type: 'password', autocomplete });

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
  }, text => say(problem, text));
  return el(`form.${layout}`, { onsubmit }, children, el('div.buttons', {}, beside, el(`button.${kind}`, {}, action)), problem);
}

// dialog shows what content makes, and gives it the means to close.
export function dialog(title, content) {
  const node = el('dialog', { 'aria-label': title, onclose: () => node.remove() });
  const close = () => node.close();
  fill(node, el('h2', {}, title), content(close), iconButton('close', 'Close', close));
  document.body.append(node);
  node.showModal();
}

// prompt is a dialog with a form, which closes once submit has succeeded.
export const prompt = (title, options, children, submit) => dialog(title, close =>
  form({ ...options, beside: button('Cancel', close) }, children, async values => {
    await submit(values);
    close();
  }));

export const confirm = (title, text, action, act) => prompt(title, { action, kind: 'danger' }, el('p', {}, text), act);

// copy needs HTTPS or localhost, where browsers offer the clipboard.
export async function copy(text) {
  if (!navigator.clipboard) throw new Error(`This page cannot copy without HTTPS. The text is: ${text}`);
  await navigator.clipboard.writeText(text);
  toast('Copied');
}

export const copyable = (label, text) => el('div.copyable', {}, el('span', {}, label), el('code', {}, text),
  navigator.clipboard && button('Copy', async control => {
    await navigator.clipboard.writeText(text);
    say(control, 'Copied');
  }, { 'aria-label': `Copy ${label}` }));

export const section = (title, { about, action }, ...children) =>
  el('section.panel', {}, el('header', {}, el('div', {}, el('h2', {}, title), about && el('p', {}, about)), action), children);

export const row = (main, detail, ...end) => el('li', {}, el('div', {}, el('div', {}, main), detail && el('small', {}, detail)), end);

export const empty = (title, ...children) => el('div.empty', {}, icon('rest'), el('h2', {}, title), children);
