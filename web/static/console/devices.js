// Phones: which are connected, adding one, and cutting one off.

import { button } from '../shared/buttons.js';
import { confirm, copyable, prompt, reveal } from '../shared/dialogs.js';
import { el, fill, svg } from '../shared/dom.js';
import { count, moment, span } from '../shared/format.js';
import { field, input, splitList } from '../shared/forms.js';
import { icon } from '../shared/icons.js';
import { empty, row, section } from '../shared/panels.js';
import { call, dateOf } from './api.js';
import { refresh, repeat } from './loading.js';

function qrCode(rows, label) {
  const d = rows.flatMap((cells, y) => cells.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return svg('svg', { class: 'qr', viewBox: `0 0 ${rows.length} ${rows.length}`, role: 'img', 'aria-label': label }, svg('path', { d }));
}

function showEnrolment(name, { Server, Password, Profile, QRCode }) {
  reveal(`Set up ${name}`, [
    Profile && el('p', {}, 'Scan this with the WireGuard app. It holds the phone’s private key, which the server has not kept.'),
    QRCode && qrCode(QRCode, 'QR code for the WireGuard app'),
    el('p', {}, `${Profile ? 'Then log' : 'Log'} in with the push app. This is shown only once.`),
    Server && copyable('Server', Server), copyable('User', name), copyable('Password', Password),
  ], Profile && el('a.button', { href: `data:application/octet-stream,${encodeURIComponent(Profile)}`, download: `${name}.conf` }, 'Save as a file'));
}

function showInvitation(name, { URL, Expires, Again, QRCode }) {
  reveal(`Invitation for ${name}`, [
    el('p', {}, `Send the link to the phone’s owner, or scan it with the phone’s camera. It works once, until ${moment(dateOf(Expires))}, and is not shown again.`),
    QRCode && qrCode(QRCode, 'QR code of the link'),
    copyable('Link', URL),
    Again && el('p', {}, 'The device’s present login and tunnel key work until the link is used. It keeps its endpoints.'),
  ]);
}

function stateOf(device, streams, heard) {
  if (device.removed) return ['bad', 'removed'];
  if (streams) return ['good', 'connected'];
  return ['soft', heard ? `heard ${span(Math.max(60_000, Date.now() - heard))} ago` : 'not connected'];
}

export function devices(signal) {
  const node = el('div.stack');
  let drawn;

  function deviceRow([{ Name, address, removed, Endpoints }, [tone, text]]) {
    const [action, operation, effect] = removed
      ? ['Release', 'release-device', 'Its endpoints become free for the phone that replaces it, and its name for a new device.']
      : ['Remove', 'remove-device', 'It loses its login and its place in the tunnel at once.'];
    return row(Name, [address ?? 'No tunnel', count(Endpoints, 'endpoint').replace(' ', '\u00a0')].join(', '), el(`span.badge.${tone}`, {}, text),
      button(action, () => confirm(`${action} ${Name}?`, effect, action, () => call(operation, Name).then(() => refresh(signal, load))), { kind: 'quiet', 'aria-label': `${action} ${Name}` }));
  }

  function invitationRow({ Name, Expires }) {
    const withdraw = () => call('withdraw-invitation', Name).then(() => refresh(signal, load));
    return row(Name, `${dateOf(Expires) > Date.now() ? 'Expires' : 'Expired'} ${moment(dateOf(Expires))}`,
      button('Withdraw', () => confirm(`Withdraw the invitation for ${Name}?`, 'Its link stops working.', 'Withdraw', withdraw), { kind: 'quiet', 'aria-label': `Withdraw ${Name}` }));
  }

  async function load() {
    const [all, streams, status, invitations] = await Promise.all(['list-devices', 'device-streams', 'status', 'list-invitations'].map(operation => call(operation, {}, signal)));
    const [open, heard] = [streams, status.Heard ?? {}].map(object => new Map(Object.entries(object)));
    const rows = (all ?? []).map(device => [device, stateOf(device, open.get(device.Name), dateOf(heard.get(device.Name)))]);
    if (JSON.stringify([rows, invitations]) === drawn) return; // drawing again would lose the focus
    drawn = JSON.stringify([rows, invitations]);
    fill(node, invitations && section(count(invitations.length, 'unused invitation'), {}, el('ul.rows', {}, invitations.map(invitationRow))), rows.length
      ? section(count(rows.length, 'device'), { about: `${open.size} with a stream open` }, el('ul.rows', {}, rows.map(deviceRow)))
      : empty('No devices yet', el('p', {}, 'A device is one phone with a login of its own, which can be taken away alone.')));
  }

  const add = () => prompt('Add a device', { action: 'Add' }, field('Name', input('name', { placeholder: 'pixel' })), async ({ name }) => {
    showEnrolment(name, await call('enrol-device', name));
    await refresh(signal, load);
  });
  const invite = () => prompt('Invite a phone', { action: 'Make the link' }, [
    field('Name', input('name', { placeholder: 'ann-phone' }), 'A name that exists gets a new login, and keeps its endpoints.'),
    field('Shared topics', input('topics', { required: false, placeholder: 'family, alerts' }), 'Optional. The phone may read them, and subscribes to them.'),
  ], async ({ name, topics }) => {
    showInvitation(name, await call('invite-device', { Name: name, Topics: splitList(topics) }));
    await refresh(signal, load);
  });
  repeat(2000, signal, load);
  return { node, tools: [button('Add device', add), button([icon('plus'), 'Invite'], invite, { kind: 'primary' })] };
}
