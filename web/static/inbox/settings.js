// The view of notifications, tokens and the password.

import { button, confirm, field, password, prompt, row, section, toast } from '../shared/controls.js';
import { el, fill, icon } from '../shared/dom.js';
import { day } from '../shared/format.js';
import { askForToken } from '../shared/forms.js';
import { logOut } from './login.js';
import { isOn, maxTopics, obstacle, turnOff, turnOn } from './push.js';
import { api, login } from './session.js';
import { state } from './state.js';
import { loadAccount } from './topics.js';

const facts = (mark, tone, texts) => el('ul.facts', {}, texts.map(text => el('li', {}, el(`span.${tone}`, {}, icon(mark)), text)));

function askForConsent(done) {
  prompt('Before you turn notifications on', { action: 'Turn on' }, [
    el('p', {}, 'To reach a closed page, each notification passes through your browser’s vendor: Google, Apple, Mozilla or Microsoft.'),
    el('h3', {}, 'The vendor will learn'),
    facts('eye', 'warn', [
      'That you use this site, and how to reach its operator',
      'The time of each notification, and so how many you get',
      'Your device and its network, which it can tie to your account there',
    ]),
    el('h3', {}, 'It will not learn'),
    facts('lock', 'good', ['The topic, title or text, which are encrypted for this browser', 'Their length or priority: all pushes have one size']),
    el('small', {}, 'Turning them off, or logging out, erases the subscription from the server.'),
  ], async () => {
    await turnOn();
    await done();
  });
}

function notificationsPanel() {
  const panel = el('div', { id: 'notifications' });
  async function draw() {
    const on = await isOn();
    const some = state.topics.length > maxTopics ? `the first ${maxTopics} of your topics` : 'your topics';
    fill(panel, section('Background notifications', on
      ? { about: `On. This browser is notified of ${some} while the inbox is closed.`, action: button('Turn off', () => turnOff().then(draw)) }
      : { about: `Off. ${obstacle() ?? 'Messages arrive only while the inbox is open.'}`, action: !obstacle() && button('Turn on…', () => askForConsent(draw)) }));
  }
  draw();
  return panel;
}

function tokenRow({ token, label, expires, topics, permission, provisioned }) {
  const own = login.token.startsWith(token);
  const remove = () => confirm('Revoke this token?', 'Whatever uses it is cut off at once.', 'Revoke', () =>
    api('DELETE', '/v1/account/token', undefined, { 'X-Token': token }).then(loadAccount));
  return row(label || 'No label',
    [el('code', {}, `${token}…`), topics && ` · ${permission} on ${topics.join(', ')}`, expires ? ` · until ${day(new Date(expires * 1000))}` : ' · never expires'],
    own || provisioned ? el('span.badge', {}, own ? 'this browser' : 'in the settings') : button('Revoke', remove, { kind: 'quiet', 'aria-label': `Revoke ${label || token}` }));
}

const newToken = () => askForToken('New token', async (label, expires, scope) => {
  const { token } = await api('POST', '/v1/account/token', { label, expires: Math.floor(expires / 1000), ...scope });
  return token;
});

const changePassword = () => prompt('Change password', { action: 'Change' }, [
  field('Current password', password('password', 'current-password')),
  field('New password', password('new_password', 'new-password')),
  field('New password again', password('again', 'new-password'), 'Tokens, and browsers that are logged in, stay valid.'),
], async ({ again, ...passwords }) => {
  if (again !== passwords.new_password) throw new Error('The new passwords differ');
  await api('POST', '/v1/account/password', passwords);
  toast('The password is changed');
});

export function settingsView() {
  const tokens = el('ul.rows');
  let drawn;
  return {
    title: 'Settings',
    node: el('div.stack', {}, notificationsPanel(), login && [
      section('Tokens', { about: 'Let a script or an app in without your password.', action: button('New token', newToken) }, tokens),
      section('Password', { about: 'For the inbox, and for the apps.', action: button('Change…', changePassword) }),
      section(`Logged in as ${login.user}`, { about: 'Logging out removes all messages from this browser.', action: button('Log out', logOut) }),
    ]),
    update() {
      if (drawn !== state.account) fill(tokens, state.account?.tokens?.map(tokenRow));
      drawn = state.account;
    },
  };
}
