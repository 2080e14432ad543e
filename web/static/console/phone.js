// One device or shared account: its verdict, which opens to the facts and to what can be done.

import { button } from '../shared/buttons.js';
import { confirm } from '../shared/dialogs.js';
import { el, say } from '../shared/dom.js';
import { count, moment, number } from '../shared/format.js';
import { toast } from '../shared/frame.js';
import { call, dateOf, timeOfDay } from './api.js';
import { invite } from './enrolment.js';
import { redraw } from './loading.js';
import { trace, traceDevice } from './trace.js';

const hour = 3600e3;

const removal = 'It loses its login and its place in the tunnel at once, and its waiting pushes are erased. '
  + 'Senders are told that the endpoints it owns are gone, so the homeserver deletes its pushers and each app must register again. '
  + 'To move to a new login and keep them, use Invite again.';

// A time that the server has read back from its disk is only the start of an hour.
function when(text) {
  const date = dateOf(text);
  if (!date) return 'never';
  return date % hour === 0 ? `in the hour from ${moment(date)}` : moment(date);
}

function badge({ cause, fault, streams }) {
  if (cause === 'removed') return el('span.badge', {}, 'removed');
  if (fault) return el('span.badge.bad', {}, 'fault');
  return streams > 0 ? el('span.badge.good', {}, 'connected') : el('span.badge', {}, 'not connected');
}

const factsOf = phone => [
  ['Open streams', phone.streams > 0 ? `${number(phone.streams)} (${Object.keys(phone.protocols).join(', ')})` : '0'],
  ['Last seen', phone.streams > 0 ? 'connected' : when(phone.last_seen)],
  phone.address && ['Tunnel', `${phone.address}, last heard ${when(phone.last_heard)}`],
  ['Endpoints', number(phone.endpoints)],
  ['Last push accepted', when(phone.last_accepted)],
  ['Last known to have arrived', when(phone.last_arrived)],
  ['Pushes waiting', phone.waiting > 0 ? `${number(phone.waiting)}, since ${when(phone.waiting_since)}` : '0'],
  ['Pushes expired', number(phone.expired)],
  phone.withheld && ['Endpoints withheld', Object.entries(phone.withheld).map(([owner, n]) => `${number(n)} owned by ${owner}`).join(', ')],
  ['Topics withheld by the rules', number(phone.forbidden)],
  ['Last refusal', phone.last_refusal ? `${when(phone.last_refusal.time)}: ${phone.last_refusal.detail}` : 'none'],
].filter(Boolean).map(([label, value]) => el('div', {}, el('dt', {}, label), el('dd', {}, value)));

// newPhoneRow returns a function that brings the row up to date and returns it. Reload is called after a change.
export function newPhoneRow(name, open, reload) {
  const [summary, cure, facts, actions, tested] = [el('summary'), el('p.cure'), el('dl.figures'), el('div.buttons'), el('output')];
  const body = el('div.stack', {}, cure, facts, actions, tested);
  const node = el('li.phone', { 'data-name': name }, el('details', { open }, summary, body));
  const action = (label, act) => button(label, act, { 'aria-label': `${label}: ${name}` });
  const showTrace = () => (trace.device === name && trace.node.parentNode !== body) && body.append(trace.node);

  async function test() {
    say(tested, 'Sending…');
    const { Text } = await call('test-device', name).finally(() => say(tested, ''));
    say(tested, `${timeOfDay(Date.now())}: ${Text}`);
  }

  const release = (owner, effect) => () => confirm(`Release the endpoints of ${owner}?`, effect, 'Release', async () => {
    toast(`Released ${count(await call('release-endpoints', owner), 'endpoint')}.`);
    await reload();
  });
  const freeing = owner => `All that ${owner} owns become free, and each then belongs to the next login that reads it.`;

  const inviteAgain = () => invite(name).then(reload);
  const remove = () => confirm(`Remove ${name}?`, removal, 'Remove', () => call('remove-device', name).then(reload));

  function actionsFor({ cause, shared, endpoints, withheld = {} }) {
    if (cause === 'removed') return action('Release', release(name, 'They become free for the phone that replaces it, and its name for a new device.'));
    return [
      action('Trace', () => traceDevice(name).then(showTrace)),
      !shared && [action('Test', test), action('Invite again', inviteAgain)],
      Object.keys(withheld).map(owner => action(`Release from ${owner}`, release(owner, `${freeing(owner)} Do this if ${owner} was the earlier login of ${name}.`))),
      endpoints > Object.values(withheld).reduce((sum, n) => sum + n, 0) && action('Release', release(name, freeing(name))),
      !shared && action('Remove', remove),
    ];
  }

  return phone => {
    redraw(summary, el('b', {}, name), badge(phone), el('small', {}, phone.verdict));
    say(cure, phone.cure ? `${phone.fault ? 'Cure: ' : ''}${phone.cure}` : '');
    redraw(facts, factsOf(phone));
    redraw(actions, actionsFor(phone));
    showTrace();
    return node;
  };
}
