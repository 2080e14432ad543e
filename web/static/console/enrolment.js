// Sets a phone up: by a link for its owner, or with a login for the admin to type in.

import { copyable, prompt, reveal } from '../shared/dialogs.js';
import { el, svg } from '../shared/dom.js';
import { moment } from '../shared/format.js';
import { field, input, splitList } from '../shared/forms.js';
import { call, dateOf } from './api.js';

function qrCode(rows, label) {
  const d = rows.flatMap((cells, y) => cells.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return svg('svg', { class: 'qr', viewBox: `0 0 ${rows.length} ${rows.length}`, role: 'img', 'aria-label': label }, svg('path', { d }));
}

function showEnrolment(name, { Server, Password, Profile, QRCode }) {
  // WireGuard skips comments, so one file can hold both the tunnel and the login.
  const login = Object.entries({ Server, User: name, Password }).filter(([, value]) => value);
  const file = `${login.map(([label, value]) => `# ${label}: ${value}\n`).join('')}${Profile}`;
  reveal(`Set up ${name}`, [
    Profile && el('p', {}, 'Scan this with the WireGuard app. It holds the phone’s private key, which the server has not kept.'),
    QRCode && qrCode(QRCode, 'QR code for the WireGuard app'),
    el('p', {}, `${Profile ? 'Then log' : 'Log'} in with the push app. This is shown only once.`),
    login.map(([label, value]) => copyable(label, value)),
  ], el('a.button', { href: `data:application/octet-stream,${encodeURIComponent(file)}`, download: `${name}.${Profile ? 'conf' : 'txt'}` }, 'Save as a file'));
}

function showInvitation(name, { URL, Expires, Again, QRCode }) {
  reveal(`Invitation for ${name}`, [
    el('p', {}, `Send the link to the phone’s owner, or scan it with the phone’s camera. It works once, until ${moment(dateOf(Expires))}, and is not shown again.`),
    QRCode && qrCode(QRCode, 'QR code of the link'),
    copyable('Link', URL),
    Again && el('p', {}, 'The device’s present login and tunnel key work until the link is used. It keeps its endpoints.'),
  ]);
}

export const addDevice = done => prompt('Add a device', { action: 'Add' }, field('Name', input('name', { placeholder: 'pixel' })), async ({ name }) => {
  showEnrolment(name, await call('enrol-device', name));
  done();
});

export async function invite(name, topics = []) {
  showInvitation(name, await call('invite-device', { Name: name, Topics: topics }));
}

export const askWhomToInvite = done => prompt('Invite a phone', { action: 'Make the link' }, [
  field('Name', input('name', { placeholder: 'ann-phone' }), 'A name that exists gets a new login, and keeps its endpoints.'),
  field('Shared topics', input('topics', { required: false, placeholder: 'family, alerts' }), 'Optional. The phone may read them, and subscribes to them.'),
], async ({ name, topics }) => {
  await invite(name, splitList(topics));
  done();
});
