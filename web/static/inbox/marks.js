// Read marks in the short form that an account keeps for each topic. They are runs of
// messages that were all read, each from its newest to its oldest: "TIME.ID-TIME.ID TIME.ID-…".

import { markRead, recordOf, recordsOf } from './messages.js';

const maxRuns = 30;

function parse(text = '') {
  const end = (time, id) => ({ time: Number(time), id });
  return Array.from(text.matchAll(/(\d+)\.(\w+)-(\d+)\.(\w+)/g), ([, ...parts]) => [end(...parts), end(...parts.slice(2))]);
}

// applyMarks goes by the time only where this browser lacks the message at a run's end. In doubt, a message stays unread.
export function applyMarks(topic, text) {
  const records = recordsOf(topic);
  const placeOf = ({ id }) => records.indexOf(recordOf(id));
  for (const [newest, oldest] of parse(text)) {
    const [first, last] = [placeOf(newest), placeOf(oldest)];
    markRead(records.filter((m, i) => (first < 0 ? m.time < newest.time : i >= first) && (last < 0 ? m.time > oldest.time : i <= last)));
  }
}

// marksOf keeps those of the account's runs that reach beyond what this browser has.
export function marksOf(topic, known) {
  const runs = parse(known).filter(run => !run.every(({ id }) => recordOf(id)));
  recordsOf(topic).forEach((m, i, records) => {
    if (m.read && records[i - 1]?.read) runs.at(-1)[1] = m;
    else if (m.read) runs.push([m, m]);
  });
  return runs.sort(([a], [b]) => b.time - a.time).slice(0, maxRuns).map(run => run.map(({ time, id }) => `${time}.${id}`).join('-')).join(' ');
}
