// Who learns what, as the server works it out from its settings.

import { el, fill, icon } from '../shared/dom.js';
import { call } from './api.js';

const column = (title, mark, tone, facts) => el('div', {}, el('h3', {}, title), el('ul.facts', {}, !facts && el('li.soft', {}, 'Nothing to note'), facts?.map(({ Text, Setting }) =>
  el('li', {}, el(`span.${tone}`, {}, icon(mark)), el('span', {}, Text, Setting && [' ', el('code', {}, Setting)])))));

const partyPanel = ({ Name, Learns, Spared }) => el('section.panel.party', {}, el('h2', {}, Name),
  el('div.columns', {}, column('Learns', 'eye', 'warn', Learns), column('Does not learn', 'lock', 'good', Spared)));

export function privacy(signal) {
  const node = el('div.stack');
  const intro = el('p.soft', {}, 'Worked out from the running settings. Beside a line is the setting that decides it.');
  return { node, ready: call('who-learns-what', {}, signal).then(parties => fill(node, intro, parties.map(partyPanel))) };
}
