// Who learns what, as the server works it out from its settings.

import { el } from '../shared/dom.js';
import { fact } from '../shared/panels.js';
import { call } from './api.js';
import { redraw, watch } from './loading.js';

const column = (learnt, facts) => facts && el('div', {}, el('h3', {}, learnt ? 'Learns' : 'Does not learn'), el('ul.facts', {},
  facts.map(({ Text, Setting }) => fact(learnt, Text, Setting && [' ', el('code', {}, Setting)]))));

const partyPanel = ({ Name, Learns, Spared }) => el('section.panel.party', {}, el('h2', {}, Name),
  el('div.columns', {}, column(true, Learns), column(false, Spared)));

export function privacy(signal) {
  const node = el('div.stack');
  const intro = el('p.soft', {}, 'Worked out from the running settings and rules. Beside a line is the setting that decides it.');
  watch(5000, signal, () => call('who-learns-what', {}, signal), parties => redraw(node, intro, parties.map(partyPanel)));
  return { node };
}
