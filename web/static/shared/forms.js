// The forms that both pages have.

import { button, copyable, dialog, field, input, password, prompt, select } from './controls.js';
import { el } from './dom.js';

export const permissions = [['read-write', 'Read and write'], ['read-only', 'Read only'], ['write-only', 'Write only']];

export const loginFields = () => [
  field('User name', input('user', { autocomplete: 'username', autofocus: true })),
  field('Password', password('password', 'current-password')),
];

export const splitList = text => text.split(/[\s,]+/).filter(Boolean);

// askForToken gives make a label, an expiry and a scope, of which the last two
// may be null, and shows the token that it returns.
export function askForToken(title, make) {
  prompt(title, { action: 'Make token' }, [
    field('Label', input('label', { required: false, maxlength: 64, placeholder: 'Backup script' })),
    field('Topics', input('topics', { required: false, placeholder: 'backups, ci-*' }), 'Leave this empty for all that the account may use.'),
    el('div.pair', {},
      field('May', select('permission', permissions)),
      field('Expires', select('days', [['7', 'In a week'], ['30', 'In 30 days'], ['365', 'In a year'], ['', 'Never']], '30'))),
  ], async ({ label, topics, permission, days }) => {
    const limited = topics || permission !== 'read-write';
    const token = await make(label, days ? new Date(Date.now() + days * 86400e3) : null, limited ? { topics: splitList(topics || '*'), permission } : null);
    dialog('The new token', close => el('div.stack', {},
      el('p', {}, 'It is shown only this once: the server keeps nothing but its hash.'),
      copyable('Token', token), el('div.buttons', {}, button('Done', close, { kind: 'primary' }))));
  });
}
