// Modal dialogs.

import { button, iconButton } from './buttons.js';
import { el, fill, say } from './dom.js';
import { form } from './forms.js';
import { focusTitle, toast } from './frame.js';

// refocus finds the successor of a button that was drawn anew while its dialog was open.
function refocus({ ariaLabel }) {
  const successor = ariaLabel && [...document.querySelectorAll('button')].find(other => other.ariaLabel === ariaLabel);
  if (successor) successor.focus();
  else focusTitle();
}

// dialog shows what content makes, and gives it the means to close.
function dialog(title, content) {
  const opener = document.activeElement;
  const node = el('dialog', {
    'aria-label': title,
    onclose() {
      node.remove();
      if (document.activeElement === document.body) refocus(opener);
    },
  });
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

// reveal shows something to take away, such as a secret that will not be shown again.
export const reveal = (title, children, beside) => dialog(title, close =>
  el('div.stack', {}, children, el('div.buttons', {}, beside, button('Done', close, { kind: 'primary' }))));

// Browsers offer the clipboard only with HTTPS or on localhost. Elsewhere a click selects the text.
export const copyable = (label, text) => el('div.copyable', {}, el('span', {}, label), el('code', {}, text),
  navigator.clipboard && button('Copy', async control => {
    await navigator.clipboard.writeText(text);
    say(control, 'Copied');
  }, { 'aria-label': `Copy ${label}` }));

export async function copy(text) {
  if (!navigator.clipboard) return reveal('Copy this by hand', [el('p', {}, 'A page without HTTPS may not use the clipboard.'), copyable('Text', text)]);
  await navigator.clipboard.writeText(text);
  toast('Copied');
}
