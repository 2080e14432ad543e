// Buttons, which show their own failure.

import { el } from './dom.js';
import { toast } from './frame.js';
import { icon } from './icons.js';

// once runs one call of act at a time. The control is not disabled, which would lose the focus.
// An error may have a remedy, which is a button to show beside its message.
export const once = (act, fail) => async event => {
  event.preventDefault();
  const control = event.currentTarget;
  if (control.hasAttribute('aria-busy')) return;
  control.setAttribute('aria-busy', 'true');
  try {
    await act(control);
  } catch (error) {
    fail(error.message, error.remedy);
  } finally {
    control.removeAttribute('aria-busy');
  }
};

export const button = (label, act, { kind = 'plain', ...attributes } = {}) =>
  el(`button.${kind}`, { type: 'button', onclick: once(act, toast), ...attributes }, label);

export const iconButton = (name, label, act) => button(icon(name), act, { kind: 'bare', 'aria-label': label, title: label });
