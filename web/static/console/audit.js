// The audit trail, newest first.

import { el } from '../shared/dom.js';
import { count, day } from '../shared/format.js';
import { empty, row, section } from '../shared/panels.js';
import { call, timeOfDay } from './api.js';
import { redraw, watch } from './loading.js';

const shown = 500;

// describe makes the subject stand out, in a line such as "user ann: removed".
function describe(what) {
  const [, subject, change] = /^([^:]+):( .*)$/.exec(what) ?? [];
  return subject ? [el('b', {}, subject), change] : el(what.includes('failed') ? 'b.bad' : 'b', {}, what);
}

const entryRow = ({ Time, Name, Door, What }) => row(describe(What), [timeOfDay(Time), Name === '*' ? 'someone with no login' : Name, Door].filter(Boolean).join(' · '));

function panels(entries) {
  if (!entries?.length) return empty('Nothing has changed yet');
  const about = entries.length > shown ? `The latest ${shown} of ${count(entries.length, 'line')}. "tacet audit" prints them all.` : 'Changes and admins’ logins: when, by whom, and by which means.';
  const days = Map.groupBy(entries.slice(-shown).reverse(), entry => day(new Date(entry.Time)));
  return [el('p.soft', {}, about), [...days].map(([title, ofDay]) => section(title, {}, el('ul.rows.audit', {}, ofDay.map(entryRow))))];
}

export function audit(signal) {
  const node = el('div.stack');
  watch(10_000, signal, () => call('list-audit', {}, signal), entries => redraw(node, panels(entries)));
  return { node };
}
