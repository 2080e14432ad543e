// The view of the sound, notifications, reservations, tokens and the password.

import { button } from '../shared/buttons.js';
import { prompt } from '../shared/dialogs.js';
import { el, fill } from '../shared/dom.js';
import { field, password } from '../shared/forms.js';
import { focusTitle, toast } from '../shared/frame.js';
import { declared, fact, section } from '../shared/panels.js';
import { askForToken, tokenRow } from '../shared/tokens.js';
import { loadAccount } from './account.js';
import { logOut, newPasswordFields, newPasswordOf } from './login.js';
import { isOn, maxTopics, obstacle, turnOff, turnOn } from './push.js';
import { reservationRows } from './reservations.js';
import { api, login } from './session.js';
import { soundPanel } from './sound.js';
import { state } from './state.js';

const facts = (learnt, texts) => el('ul.facts', {}, texts.map(text => fact(learnt, text)));

function askForConsent(done) {
  prompt('Before you turn notifications on', { action: 'Turn on' }, [
    el('p', {}, 'To reach a closed page, each notification passes through your browser’s vendor: Google, Apple, Mozilla or Microsoft.'),
    el('h3', {}, 'The vendor will learn'),
    facts(true, [
      'That you use this site, and how to reach its operator',
      'The time of each notification, and so how many you get',
      'Your device and its network, which it can tie to your account there',
    ]),
    el('h3', {}, 'It will not learn'),
    facts(false, ['The topic, title or text, which are encrypted for this browser', 'Their length or priority: all pushes have one size']),
    el('small', {}, 'Turning them off, or logging out, erases the subscription from the server.'),
  ], async () => {
    await turnOn();
    await done();
  });
}

function notificationsPanel() {
  const panel = el('div');
  async function draw() {
    const on = await isOn();
    const some = state.topics.length > maxTopics ? `the first ${maxTopics} of your topics` : 'your topics';
    fill(panel, section('Background notifications', on
      ? { about: `On. This browser is notified of ${some}, unless muted, while the inbox is closed.`, action: button('Turn off', () => turnOff().then(draw).then(focusTitle)) }
      : { about: `Off. ${obstacle() ?? 'Messages arrive only while the inbox is open.'}`, action: !obstacle() && button('Turn on…', () => askForConsent(draw)) }));
  }
  draw();
  return panel;
}

const listedToken = ({ token, label, last_access: used, expires, topics, permission, provisioned }) => tokenRow({
  hint: token, label, used: used && new Date(used * 1000), expires: expires && new Date(expires * 1000), scope: topics && { topics, permission },
  badge: provisioned ? declared() : login.token.startsWith(token) && el('span.badge', {}, 'this browser'),
}, () => api('DELETE', '/v1/account/token', undefined, { headers: { 'X-Token': token } }).then(() => loadAccount()));

const newToken = () => askForToken('New token', async (label, expires, scope) => {
  const { token } = await api('POST', '/v1/account/token', { label, expires: expires ? Math.floor(expires / 1000) : 0, ...scope });
  return token;
});

const changePassword = () => prompt('Change password', { action: 'Change' }, [
  field('Current password', password('password', 'current-password')),
  newPasswordFields('New password', 'Tokens, and browsers that are logged in, stay valid.'),
], async values => {
  await api('POST', '/v1/account/password', { password: values.password, new_password: newPasswordOf(values) });
  toast('The password is changed');
});

export function settingsView() {
  const tokens = el('ul.rows');
  const reserved = el('ul.rows');
  const reservations = section('Reserved topics', { about: 'Reserve another from its options.' }, reserved);
  const sound = soundPanel();
  let drawn;
  return {
    title: 'Settings',
    node: el('div.stack', {}, sound.node, notificationsPanel(), login && [
      reservations,
      section('Tokens', { about: 'Let a script or an app in without your password.', action: button('New token', newToken) }, tokens),
      section('Password', { about: 'For the inbox, and for the apps.', action: button('Change…', changePassword) }),
      section(`Logged in as ${login.user}`, { about: 'Logging out removes all messages from this browser.', action: button('Log out', logOut) }),
    ]),
    update() {
      sound.update();
      const picture = JSON.stringify([state.account?.tokens, state.account?.reservations]);
      if (picture === drawn) return;
      drawn = picture;
      fill(tokens, state.account?.tokens?.map(listedToken));
      fill(reserved, reservationRows());
      reservations.hidden = !reserved.firstChild;
    },
  };
}
