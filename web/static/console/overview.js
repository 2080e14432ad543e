// The verdict, totals, and charts of what has happened since the console was opened.

import { el, fill } from '../shared/dom.js';
import { number, size, span } from '../shared/format.js';
import { call } from './api.js';
import { newChart } from './chart.js';
import { watch } from './loading.js';
import { verdictPanel } from './verdict.js';

const interval = 1000;
const kept = 300_000;
const longestStep = 4 * interval; // samples that are further apart have a gap between them

let samples = [];

const steps = measure => samples.slice(1).map((now, i) => (now.time - samples[i].time > longestStep ? null : measure(now, samples[i])));

const perSecond = read => steps((now, before) => Math.max(0, read(now) - read(before)) * 1000 / (now.time - before.time));

const counter = (name, read) => ({ name, values: perSecond(read), figure: `${number(read(samples.at(-1)))} in all` });

const counters = group => Object.keys(samples.at(-1)[group]).map(name => counter(name.replaceAll('_', ' '), s => s[group][name] ?? 0));

// quantile returns the bound, in milliseconds, within which a share of the publications between two samples stayed.
function quantile(share, now, before) {
  const published = now.Published - (before?.Published ?? 0);
  const bucket = now.Latency.find((b, i) => b.Count - (before?.Latency[i].Count ?? 0) >= share * published) ?? now.Latency.at(-1);
  return published > 0 ? bucket.Seconds * 1000 : null;
}

function latency(name, share) {
  const overall = quantile(share, samples.at(-1));
  return { name, values: steps((now, before) => quantile(share, now, before)), figure: overall ? `≤ ${number(overall)} ms` : '–' };
}

const streams = () => [{ name: 'Streams', values: steps(s => s.Streams), figure: `${number(samples.at(-1).Streams)} open` }];

const charts = [
  { title: 'Connections', series: streams },
  { title: 'Pushes', unit: 'per second', series: () => [counter('Pushes', s => s.Pushes), counter('Other messages', s => s.Published - s.Pushes)] },
  { title: 'Latency', unit: 'in ms', series: () => [latency('Median', 0.5), latency('99th percentile', 0.99)] },
  { title: 'Drops by reason', unit: 'per second', none: 'Nothing has been dropped or refused.', firstHue: 2, series: () => counters('Drops') },
  { title: 'Wake outcomes', unit: 'per second', none: 'No phone or browser has been woken.', series: () => counters('Wakes') },
];

const total = (name, value, detail) => el('div', {}, el('dt', {}, name), el('dd', {}, value, detail && el('small', {}, ` (${detail})`)));

export function overview(signal) {
  const totals = el('dl.totals');
  const drawn = charts.map(chart => ({ ...chart, ...newChart(chart) }));
  watch(interval, signal, () => call('status', {}, signal), status => {
    const time = Date.now();
    samples = [...samples.filter(s => s.started === status.Started && time - s.time <= kept), { ...status.Figures, Streams: status.Streams, time, started: status.Started }];
    fill(totals,
      total('Running for', span(time - new Date(status.Started))), total('Endpoints', number(status.Endpoints)),
      total('Messages stored', number(status.Stored), size(status.StoredBytes)), total('Held for a first read', number(status.Held)));
    for (const chart of drawn) chart.draw(samples.slice(1).map(s => s.time), chart.series());
  });
  return { node: el('div.stack', {}, verdictPanel(signal), totals, el('div.charts', {}, drawn.map(chart => chart.node))) };
}
