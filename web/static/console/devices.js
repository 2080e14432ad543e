// Phones: which are connected, adding one, and cutting one off.

import { button } from '../shared/buttons.js';
import { confirm } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { count, moment } from '../shared/format.js';
import { icon } from '../shared/icons.js';
import { empty, row, section } from '../shared/panels.js';
import { call, dateOf } from './api.js';
import { addDevice, askWhomToInvite } from './enrolment.js';
import { redraw, watch } from './loading.js';
import { newPhoneRow } from './phone.js';
import { trace } from './trace.js';

const maxShown = 50;

// newGroup is a panel that stays in place while its rows change, and hides when it has none.
function newGroup(about) {
  const list = el('ul.rows');
  const node = section('', { about }, list);
  return {
    node,
    draw(title, rows) {
      node.hidden = rows.length === 0;
      redraw(node.querySelector('h2'), new Text(title));
      redraw(list, rows);
    },
  };
}

export function devices(signal, subject = '') {
  const search = el('input', { type: 'search', value: subject, placeholder: 'Find a phone', 'aria-label': 'Find a phone', oninput: draw });
  const [node, rows] = [el('div.stack'), new Map()];
  const invited = newGroup();
  const groups = [
    { has: phone => !phone.shared && phone.cause !== 'removed', noun: 'device', ...newGroup() },
    { has: phone => phone.shared, noun: 'shared account', ...newGroup('Phones that log in with one account cannot be told apart.') },
    { has: phone => phone.cause === 'removed', noun: 'removed device', ...newGroup('Each is listed until its endpoints are released.') },
  ];
  let [phones, invitations] = [[], []];

  function phoneRow(phone) {
    if (!rows.has(phone.name)) rows.set(phone.name, newPhoneRow(phone.name, [subject, trace.device].includes(phone.name), reload));
    return rows.get(phone.name)(phone);
  }

  function invitationRow({ Name, Expires }) {
    const withdraw = () => call('withdraw-invitation', Name).then(reload);
    const effect = 'Its link stops working. If no phone was ever set up under this name, the device and its rules go too.';
    return row(Name, `${dateOf(Expires) > Date.now() ? 'Expires' : 'Expired'} ${moment(dateOf(Expires))}`,
      dateOf(Expires) <= Date.now() && el('span.badge.bad', {}, 'expired'),
      button('Withdraw', () => confirm(`Withdraw the invitation for ${Name}?`, effect, 'Withdraw', withdraw), { kind: 'quiet', 'aria-label': `Withdraw ${Name}` }));
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const matches = name => name.toLowerCase().includes(wanted);
    const drawGroup = (group, noun, all, nameOf, rowOf) => {
      const found = all.filter(item => matches(nameOf(item)));
      const shown = found.filter((item, i) => i < maxShown || nameOf(item).toLowerCase() === wanted);
      group.draw(`${shown.length < all.length ? `${shown.length} of ` : ''}${count(all.length, noun)}`, shown.map(rowOf));
    };
    drawGroup(invited, 'unused invitation', invitations, ({ Name }) => Name, invitationRow);
    for (const group of groups) drawGroup(group, group.noun, phones.filter(group.has), ({ name }) => name, phoneRow);
    redraw(node, phones.length === 0
      ? empty('No devices yet', el('p', {}, 'A device is one phone with a login of its own, which can be taken away alone.'))
      : [search, !phones.some(({ name }) => matches(name)) && el('p.soft', {}, 'No phone has such a name.'), groups.map(group => group.node), invited.node]);
  }

  const load = () => Promise.all([call('device-health', '', signal), call('list-devices', {}, signal), call('list-invitations', {}, signal)]);
  const reload = watch(2000, signal, load, ([reports, all, unused]) => {
    const addresses = new Map(all?.map(device => [device.Name, device.address]));
    [phones, invitations] = [reports.map(report => ({ ...report, address: addresses.get(report.name) })), unused ?? []];
    draw();
  });
  return { node, tools: [button('Add device', () => addDevice(reload)), button([icon('plus'), 'Invite'], () => askWhomToInvite(reload), { kind: 'primary' })] };
}
