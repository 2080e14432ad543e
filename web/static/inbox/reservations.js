// Reserving a topic, which makes it the user's own.

import { button } from '../shared/buttons.js';
import { prompt } from '../shared/dialogs.js';
import { field, select } from '../shared/forms.js';
import { toast } from '../shared/frame.js';
import { row } from '../shared/panels.js';
import { loadAccount } from './account.js';
import { config } from './config.js';
import { askToLogIn } from './login.js';
import { api, login } from './session.js';
import { state } from './state.js';
import { retryDenied } from './stream.js';

const choices = new Map([
  ['deny-all', 'Only you can read and publish'],
  ['read-only', 'Everyone can read'],
  ['write-only', 'Everyone can publish'],
  ['read-write', 'Everyone can read and publish'],
]);

const reservations = () => state.account?.reservations ?? [];

const accessTo = topic => reservations().find(reservation => reservation.topic === topic)?.everyone;

// mayReserve is true without a login too, which is then asked for.
export const mayReserve = topic => config.enable_reservations
  && (!login || state.account?.role === 'admin' || state.account?.limits?.reservations > 0 || Boolean(accessTo(topic)));

export const describeReservation = topic => choices.get(accessTo(topic)) ?? 'Make it yours, and choose what others may do';

export function askToReserve(topic) {
  if (!login) return askToLogIn();
  const access = select('everyone', [...choices, ...(accessTo(topic) ? [['', 'Give up the reservation']] : [])], accessTo(topic));
  return prompt(`Reserve ${topic}`, { action: 'Save' }, field('Access', access), async ({ everyone }) => {
    await (everyone ? api('POST', '/v1/account/reservation', { topic, everyone }) : api('DELETE', `/v1/account/reservation/${topic}`));
    await loadAccount();
    retryDenied([topic]);
    toast(`${topic} is ${everyone ? '' : 'no longer '}reserved`);
  });
}

export const reservationRows = () => reservations().map(({ topic }) =>
  row(topic, describeReservation(topic), button('Change…', () => askToReserve(topic), { kind: 'quiet', 'aria-label': `Change: reservation of ${topic}` })));
