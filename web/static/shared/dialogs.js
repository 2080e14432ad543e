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

// dialog shows what content makes, and gives it the means to close, and to leave as
// the user would. When the user wants to leave, onLeave decides whether to close.
export function dialog(title, content, onLeave = close => close()) {
  const opener = document.activeElement;
  let closing = false;
  const node = el('dialog', {
    'aria-label': title,
    onkeydown(event) {
      if (event.key !== 'Escape' || event.isComposing) return;
      event.preventDefault();
      leave();
    },
    onclose() {
      if (closing) {
        node.remove();
        if (document.activeElement === document.body) refocus(opener);
      } else {
        node.showModal(); // a phone's back gesture closes it without asking
        leave();
      }
    },
  });
  function close() {
    closing = true;
    node.close();
  }
  const leave = () => onLeave(close);
  fill(node, el('h2', {}, title), content(close, leave), iconButton('close', 'Close', leave));
  document.body.append(node);
  node.showModal();
}

// prompt is a dialog with a form, which closes once submit has succeeded. Beside the
// values, submit gets a signal of the user's leaving.
export function prompt(title, options, children, submit) {
  const left = new AbortController();
  dialog(title, (close, leave) => form({ ...options, beside: button('Cancel', leave) }, children, async values => {
    try {
      await submit(values, left.signal);
      close();
    } catch (error) {
      if (!left.signal.aborted) throw error;
      if (error !== left.signal.reason) toast(error.message); // the form is gone
    }
  }), close => {
    left.abort();
    close();
  });
}

export const confirm = (title, text, action, act) => prompt(title, { action, kind: 'danger' }, el('p', {}, text), act);

const untilDone = (children, beside) => close =>
  el('div.stack', {}, children, el('div.buttons', {}, beside, button('Done', close, { kind: 'primary' })));

// reveal shows a secret that will not be shown again. Only Done closes it, and the browser asks before the page is left.
export function reveal(title, children, beside) {
  const warning = el('p.problem.unkept', { role: 'alert' });
  dialog(title, untilDone([children, warning], beside), () => {
    say(warning, 'This cannot be shown again. Press Done once you have kept it.');
    warning.scrollIntoView({ block: 'center' });
  });
}

export const isRevealing = () => Boolean(document.querySelector('dialog[open] .unkept'));

addEventListener('beforeunload', event => isRevealing() && event.preventDefault());

// Browsers offer the clipboard only with HTTPS or on localhost. Elsewhere a click selects the text.
export const copyable = (label, text) => el('div.copyable', {}, el('span', {}, label), el('code', {}, text),
  navigator.clipboard && button('Copy', async control => {
    await navigator.clipboard.writeText(text);
    say(control, 'Copied');
  }, { 'aria-label': `Copy ${label}` }));

export async function copy(text) {
  if (!navigator.clipboard) return dialog('Copy this by hand', untilDone([el('p', {}, 'A page without HTTPS may not use the clipboard.'), copyable('Text', text)]));
  await navigator.clipboard.writeText(text);
  toast('Copied');
}
