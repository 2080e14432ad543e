// Who learns what, as the server works it out from its settings.

import { el, fill } from '../shared/dom.js';
import { fact } from '../shared/panels.js';
import { call } from './api.js';
import { refresh } from './loading.js';

const column = (learnt, facts) => el('div', {}, el('h3', {}, learnt ? 'Learns' : 'Does not learn'), el('ul.facts', {},
  facts?.map(({ Text, Setting }) => fact(learnt, Text, Setting && [' ', el('code', {}, Setting)])) ?? el('li.soft', {}, 'Nothing to note')));

const partyPanel = ({ Name, Learns, Spared }) => el('section.panel.party', {}, el('h2', {}, Name),
  el('div.columns', {}, column(true, Learns), column(false, Spared)));

export function privacy(signal) {
  const node = el('div.stack');
  const intro = el('p.soft', {}, 'Worked out from the running settings. Beside a line is the setting that decides it.');
  refresh(signal, async () => fill(node, intro, (await call('who-learns-what', {}, signal)).map(partyPanel)));
  return { node };
}
