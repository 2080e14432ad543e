// A line chart of the last minutes. Its legend gives the figures as text.

import { el, fill, svg } from '../shared/dom.js';
import { number } from '../shared/format.js';
import { timeOfDay } from './api.js';

const hues = 6;

// ceiling returns 1, 2, 4 or 6 times a power of ten, so that half of it is round too.
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 10].find(step => step * power >= value);
}

// stretches splits points where one is missing, so that no line claims what was not measured.
function stretches(points) {
  const all = [[]];
  for (const point of points) {
    if (point) all.at(-1).push(point);
    else all.push([]);
  }
  return all.filter(stretch => stretch.length > 0);
}

// newChart's draw takes times, and series of a name, a figure, and a value or null for each time.
export function newChart({ title, unit, none, firstHue = 0 }) {
  const plot = svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  const [scale, caption, legend] = [el('div.scale'), el('figcaption'), el('ul.legend')];
  const hueOf = index => `hue${(firstHue + index) % hues}`;

  function draw(times, series) {
    const period = Math.max(30_000, times.at(-1) - times[0] || 0);
    const most = ceiling(1.1 * Math.max(1, ...series.flatMap(s => s.values)));
    const x = i => 100 - 100 * (times.at(-1) - times[i]) / period;
    const lines = series.map(({ values }, hue) => svg('g', { class: hueOf(hue) },
      stretches(values.map((value, i) => value !== null && [x(i), 100 - 100 * value / most])).map(points => {
        const line = `M${points.join('L')}h0`;
        return [svg('path', { class: 'area', d: `${line}V100H${points[0][0]}z` }), svg('path', { class: points.length > 1 ? 'line' : 'line dot', d: line })];
      })));
    fill(plot, svg('path', { class: 'grid', d: 'M0 0H100M0 50H100M0 100H100' }), lines.reverse());
    fill(scale, [most, most / 2, 0].map(tick => el('span', {}, number(tick))));
    if (times.length > 0) fill(caption, [times.at(-1) - period, times.at(-1)].map(time => el('span', {}, timeOfDay(time))));
    fill(legend, series.map(({ name, figure }, hue) => el('li', {}, el(`i.${hueOf(hue)}`), name, el('b', {}, figure))),
      !series.length && el('li.soft', {}, none));
  }

  const figure = el('figure', { 'aria-hidden': 'true' }, scale, plot, caption);
  return { draw, node: el('section.panel.chart', {}, el('h2', {}, title, unit && el('small', {}, ` ${unit}`)), figure, legend) };
}
