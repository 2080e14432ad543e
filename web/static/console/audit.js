// The audit trail, newest first.

import { el, fill } from '../shared/dom.js';
import { count, moment } from '../shared/format.js';
import { empty, row, section } from '../shared/panels.js';
import { call } from './api.js';
import { refresh } from './loading.js';

const shown = 500;

const entryRow = ({ Time, Name, Door, What }) => row(What, [moment(new Date(Time)), Name, Door].filter(Boolean).join(' · '));

function panel(entries) {
  if (entries.length === 0) return empty('Nothing has changed yet');
  const about = entries.length > shown ? `The latest ${shown} of ${count(entries.length, 'line')}. "tacet audit" prints them all.` : 'When, by whom, and through which door.';
  return section("Changes and admins' logins", { about }, el('ul.rows', {}, entries.slice(-shown).reverse().map(entryRow)));
}

export function audit(signal) {
  const node = el('div.stack');
  refresh(signal, async () => fill(node, panel(await call('list-audit', {}, signal))));
  return { node };
}
