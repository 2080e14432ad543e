// Making, listing and revoking tokens.

import { button } from './buttons.js';
import { confirm, copyable, prompt, reveal } from './dialogs.js';
import { el } from './dom.js';
import { day, moment } from './format.js';
import { field, input, select, splitList } from './forms.js';
import { row } from './panels.js';

export const permissions = [['read-write', 'Read and write'], ['read-only', 'Read only'], ['write-only', 'Write only']];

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
    reveal('The new token', [el('p', {}, 'It is shown only this once: the server keeps nothing but its hash.'), copyable('Token', token)]);
  });
}

// tokenRow offers to revoke a token, unless it is given a badge that says why not.
export function tokenRow({ hint, label, used, expires, scope, badge }, revoke) {
  const expired = expires && expires <= Date.now();
  const ask = () => confirm(`Revoke ${label || 'this token'}?`, expired ? 'It has stopped working already.' : 'Whatever uses it is cut off at once.', 'Revoke', revoke);
  const terms = [scope && `${scope.permission} on ${scope.topics.join(', ')}`, used && `last used ${moment(used)}`,
    expires ? `${expired ? 'ended' : 'until'} ${day(expires)}` : 'never expires'];
  return row(label || 'No label', [el('code', {}, `${hint}…`), terms.map(term => term && ` · ${term}`)],
    expired && el('span.badge.bad', {}, 'expired'),
    badge || button('Revoke', ask, { kind: 'quiet', 'aria-label': `Revoke: token ${label || hint}` }));
}
