// Phones: which are connected, adding one, and cutting one off.

import { button } from '../shared/buttons.js';
import { confirm, copyable, prompt, reveal } from '../shared/dialogs.js';
import { el, fill, svg } from '../shared/dom.js';
import { count, span } from '../shared/format.js';
import { field, input } from '../shared/forms.js';
import { icon } from '../shared/icons.js';
import { empty, row, section } from '../shared/panels.js';
import { call, dateOf } from './api.js';
import { refresh, repeat } from './loading.js';

function qrCode(rows) {
  const d = rows.flatMap((cells, y) => cells.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return svg('svg', { class: 'qr', viewBox: `0 0 ${rows.length} ${rows.length}`, role: 'img', 'aria-label': 'QR code for the WireGuard app' }, svg('path', { d }));
}

function showEnrolment(name, { Server, Password, Profile, QRCode }) {
  reveal(`Set up ${name}`, [
    Profile && el('p', {}, 'Scan this with the WireGuard app. It holds the phone’s private key, which the server has not kept.'),
    QRCode && qrCode(QRCode),
    el('p', {}, `${Profile ? 'Then log' : 'Log'} in with the push app. This is shown only once.`),
    Server && copyable('Server', Server), copyable('User', name), copyable('Password', Password),
  ], Profile && el('a.button', { href: `data:application/octet-stream,${encodeURIComponent(Profile)}`, download: `${name}.conf` }, 'Save as a file'));
}

function stateOf(device, streams, heard) {
  if (device.removed) return ['bad', 'removed'];
  if (streams) return ['good', 'connected'];
  return ['soft', heard ? `heard ${span(Math.max(60_000, Date.now() - heard))} ago` : 'not connected'];
}

export function devices(signal) {
  const node = el('div');
  let drawn;

  function deviceRow([{ Name, address, removed, Endpoints }, [tone, text]]) {
    const [action, operation, effect] = removed
      ? ['Release', 'release-device', 'Its endpoints become free for the phone that replaces it, and its name for a new device.']
      : ['Remove', 'remove-device', 'It loses its login and its place in the tunnel at once.'];
    return row(Name, [address ?? 'No tunnel', count(Endpoints, 'endpoint').replace(' ', '\u00a0')].join(', '), el(`span.badge.${tone}`, {}, text),
      button(action, () => confirm(`${action} ${Name}?`, effect, action, () => call(operation, Name).then(() => refresh(signal, load))), { kind: 'quiet', 'aria-label': `${action} ${Name}` }));
  }

  async function load() {
    const [all, streams, status] = await Promise.all(['list-devices', 'device-streams', 'status'].map(operation => call(operation, {}, signal)));
    const [open, heard] = [streams, status.Heard ?? {}].map(object => new Map(Object.entries(object)));
    const rows = (all ?? []).map(device => [device, stateOf(device, open.get(device.Name), dateOf(heard.get(device.Name)))]);
    if (JSON.stringify(rows) === drawn) return; // drawing again would lose the focus
    drawn = JSON.stringify(rows);
    fill(node, rows.length
      ? section(count(rows.length, 'device'), { about: `${open.size} with a stream open` }, el('ul.rows', {}, rows.map(deviceRow)))
      : empty('No devices yet', el('p', {}, 'A device is one phone with a login of its own, which can be taken away alone.')));
  }

  const add = () => prompt('Add a device', { action: 'Add' }, field('Name', input('name', { placeholder: 'pixel' })), async ({ name }) => {
    showEnrolment(name, await call('enrol-device', name));
    await refresh(signal, load);
  });
  repeat(2000, signal, load);
  return { node, tools: button([icon('plus'), 'Add device'], add, { kind: 'primary' }) };
}
