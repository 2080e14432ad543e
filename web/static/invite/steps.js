// The steps for each kind of device. Their order matters: a chat app keeps the server
// that it found when it was first opened.

import { copyable } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { restoreFile, tunnelFile } from './files.js';
import { autopushTicks, tick } from './ticks.js';

// words sets what stands between stars in bold: the labels to look for in an app.
const words = text => text.split('*').map((part, i) => (i % 2 ? el('b', {}, part) : part));
const p = text => el('p', {}, words(text));
const caution = text => el('p.caution', {}, words(text));
const list = (...items) => el('ul', {}, items.filter(Boolean).map(item => el('li', {}, words(item))));
const more = (title, ...children) => el('details', {}, el('summary', {}, title), el('div.stack', {}, children));
const step = (title, ...children) => el('li.panel', {}, el('h2', {}, title), children);
const download = (label, name, blob) => el('a.button', { href: URL.createObjectURL(blob), download: name }, label);

const autopush = ({ server, token }) => `${server}/v1/autopush/${token}`;

const ownVPN = ({ way }) => way === 'vpn' && step('Switch your VPN on', p('Notifications come through the VPN that you use for this server. Leave it on.'));

const tunnel = login => step('Connect WireGuard',
  p('Install *WireGuard* from Google Play or wireguard.com. Only your notifications will go through it.'),
  download('Download the WireGuard file', 'push-tunnel.zip', tunnelFile(login)),
  list(
    login.again && 'In WireGuard, delete the old tunnel for this server.',
    'In WireGuard, tap *+*, then *Import from file or archive*, and choose *push-tunnel.zip*.',
    'Switch the tunnel *push* on.',
    'In Android’s settings, open *VPN* and the gear beside WireGuard. Turn *Always-on VPN* on.',
  ),
  caution('In the same place, turn *Block connections without VPN* off, or all your other apps lose the Internet. GrapheneOS turns it on by itself.'));

const android = login => [
  step('Install ntfy',
    p('Get the app *ntfy* from F-Droid or Google Play. It receives notifications for your other apps.'),
    list('Open it, and allow notifications.', 'On the banner about the battery, tap *Fix now* and allow it.'),
    caution('Do not open your chat app yet. Its turn comes below.'),
    more('I use Sunup, not ntfy',
      login.profile && p('Install Sunup, and then do the WireGuard step first.'),
      p('Paste this into Sunup as its server’s address, and keep it to yourself. Then choose Sunup in your chat app. The steps below are only for ntfy.'),
      copyable('Sunup', autopush(login)), autopushTicks())),
  ownVPN(login),
  login.profile && tunnel(login),
  login.again && step('Remove the old login',
    p('Skip this on a new phone. Otherwise ntfy would keep the old login, which no longer works.'),
    list('In ntfy’s *Settings*, tap *Manage users*, the user for this server, and *Delete user*.', 'In ntfy’s list, remove *Push test*. Leave the rest.')),
  step('Give ntfy its settings',
    download('Download the settings', 'ntfy-settings.json', restoreFile(login)),
    list(
      'Open ntfy, then its menu and *Settings*.',
      'Under *Backup & Restore*, tap *Restore from file* and choose *ntfy-settings.json*.',
      'Go back to ntfy’s list. A welcome message appears.',
    ),
    caution('The file works like a password. Do not share it with any app, not even ntfy.'),
    tick('connected'), tick('arrived')),
  step('Now open your chat app',
    list(
      'Element X: *Settings*, *Notifications*, *Push notification provider*. Choose *ntfy*.',
      'FluffyChat finds ntfy by itself when it starts.',
      'Molly: *Settings*, *Notifications*. Choose *UnifiedPush* as the delivery method.',
    ),
    tick('registered'),
    more('It does not tick', p('If the chat app’s line in ntfy shows *ntfy.sh*, remove that line. Wait a minute, and open the chat app again.'))),
  step('Delete the downloads',
    p('Open your *Files* app, and delete what you downloaded here.')),
];

const iPhone = login => [
  step('Install ntfy', p('Get the app *ntfy* from the App Store. Open it, and allow notifications.'), p('Chat apps on an iPhone do not need it. It is for messages from this server.')),
  ownVPN(login),
  login.again && step('Remove the old login', p('Skip this on a new phone. In ntfy’s *Settings*, delete the user for this server. In its list, remove the topic that is shown below.')),
  step('Add your topic',
    p('In ntfy, tap *+* and paste the topic.'), copyable('Topic', login.topic),
    p('Turn on *Use another server*, paste the server, and tap *Subscribe*.'), copyable('Server', login.server)),
  step('Log in',
    p('ntfy now asks for these two. Keep the password to yourself.'), copyable('User', login.user), copyable('Password', login.token),
    tick('connected'), tick('arrived'),
    !login.wakesIPhones && caution('This server cannot wake an iPhone yet, so you see new messages only when you open ntfy. Tell the person who invited you.')),
  login.shared && step('Add the shared topics', p('Add each as you did the first, with the same server.'), login.shared.map(name => copyable('Topic', name))),
];

const computer = login => [
  ownVPN(login),
  step('Paste the address for your program',
    p('Each address works like a password. Keep it to yourself.'),
    p('In KDE’s *Push Notifications* settings, choose Mozilla’s kind of provider, and paste this as its address.'), copyable('KDE', autopush(login)),
    p('In Firefox, open *about:config* and set *dom.push.serverURL* to this. Sites must then turn their notifications on again.'),
    copyable('Firefox', autopush(login).replace(/^http/, 'ws')),
    autopushTicks(),
    more('I use a program for ntfy',
      copyable('Server', login.server), copyable('User', login.user), copyable('Password', login.token),
      [login.topic, ...login.shared ?? []].map(name => copyable('Topic', name)))),
];

export const kinds = {
  android: { label: 'Android', steps: android },
  iPhone: { label: 'iPhone', steps: iPhone },
  computer: { label: 'Computer', steps: computer },
};
