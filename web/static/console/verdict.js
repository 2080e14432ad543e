// What the console opens with: whether anything is wrong with the server or a phone, and the next step.

import { button } from '../shared/buttons.js';
import { el } from '../shared/dom.js';
import { count } from '../shared/format.js';
import { icon } from '../shared/icons.js';
import { row } from '../shared/panels.js';
import { call } from './api.js';
import { askWhomToInvite } from './enrolment.js';
import { redraw, watch } from './loading.js';

const maxPhones = 5;
const checkTime = 30_000; // the doctor waits for a base-url that does not answer
const tones = { fault: 'bad', warning: 'warn', unchecked: 'soft', ok: 'good' };

const rank = finding => Object.keys(tones).indexOf(finding.Severity);

const findingRow = ({ Check, Severity, Text, Cure }) =>
  row([el('b', {}, Check), ' ', Text], Cure && `Cure: ${Cure}`, el(`span.badge.${tones[Severity]}`, {}, Severity));

// findingRows puts the worst first.
export const findingRows = findings => findings.toSorted((a, b) => rank(a) - rank(b)).map(findingRow);

const phoneRow = ({ name, verdict, cure }) => findingRow({ Check: el('a', { href: `#devices/${name}` }, name), Severity: 'fault', Text: verdict, Cure: cure });

// headline returns a tone, a title and a sentence. It calls nothing well before both the server and the phones are known.
function headline(faults, phones) {
  const broken = phones?.filter(phone => phone.fault).length;
  if (faults?.length || broken) {
    const parts = [faults?.length && `The server has ${count(faults.length, 'fault')}`, broken && `${count(broken, 'phone')} ${broken === 1 ? 'needs' : 'need'} attention`];
    return ['bad', parts.filter(Boolean).join(', and '), 'Begin with the first cure.'];
  }
  if (!faults || !phones) return ['soft', 'Checking…'];
  if (phones.length === 0) return ['good', 'No phone yet', 'The server’s own checks found no fault. A phone’s owner needs only one link.'];
  const connected = phones.filter(phone => phone.streams > 0).length;
  return ['good', 'No fault found', `${connected} of ${count(phones.length, 'phone')} ${connected === 1 ? 'is' : 'are'} connected. Relays, Apple and Google are tried only under Diagnosis.`];
}

export function verdictPanel(signal) {
  const [header, list, more] = [el('header'), el('ul.rows.findings'), el('div.more')];
  const [warningsTitle, warningsList] = [el('summary'), el('ul.rows.findings')];
  const warningsNode = el('details', { hidden: true }, warningsTitle, warningsList);
  let findings, phones;

  function draw() {
    const [faults, warnings] = ['fault', 'warning'].map(severity => findings?.filter(finding => finding.Severity === severity));
    const broken = phones?.filter(phone => phone.fault) ?? [];
    const [tone, title, text] = headline(faults, phones);
    redraw(header, el('div', {}, el(`h2.${tone}`, {}, title), text && el('p', {}, text)),
      phones?.length === 0 && button([icon('plus'), 'Invite a phone'], () => askWhomToInvite(reload), { kind: 'primary' }));
    redraw(list, faults?.map(findingRow), broken.slice(0, maxPhones).map(phoneRow));
    redraw(more, broken.length > maxPhones && el('a', { href: '#devices' }, `${broken.length - maxPhones} more under Devices`));
    warningsNode.hidden = !warnings?.length;
    redraw(warningsTitle, new Text(`${count(warnings?.length ?? 0, 'warning')}, which may be meant`));
    redraw(warningsList, warnings?.map(findingRow));
  }

  const reload = watch(3000, signal, () => call('device-health', '', signal), reports => {
    phones = reports.filter(phone => phone.cause !== 'removed');
    draw();
  });
  watch(checkTime, signal, () => call('self-check', {}, signal), found => {
    findings = found;
    draw();
  }, checkTime);
  draw();
  return el('section.panel.verdict', {}, header, list, more, warningsNode);
}
