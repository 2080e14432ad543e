// A line chart of the last minutes. Its legend gives the figures as text.

import { el, fill, say, svg } from '../shared/dom.js';
import { number, span } from '../shared/format.js';

const hues = 6;

// ceiling returns 1, 2 or 5 times a power of ten.
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find(step => step * power >= value);
}

// newChart's draw takes times, and series of a name, a figure, and a value or null for each time.
export function newChart({ title, unit, none, firstHue = 0 }) {
  const plot = svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  const [top, start, legend] = [el('small'), el('span'), el('ul.legend')];
  const hueOf = index => `hue${(firstHue + index) % hues}`;

  function draw(times, series) {
    const period = Math.max(30_000, times.at(-1) - times[0] || 0);
    const most = ceiling(1.1 * Math.max(1, ...series.flatMap(s => s.values)));
    const x = i => 100 - 100 * (times.at(-1) - times[i]) / period;
    const lines = series.map(({ values }, hue) => {
      const points = values.flatMap((value, i) => (value === null ? [] : [[x(i), 100 - 100 * value / most]]));
      const line = `M${points.join('L')}h0`;
      return points.length > 0 && svg('g', { class: hueOf(hue) },
        svg('path', { class: 'area', d: `${line}V100H${points[0][0]}z` }), svg('path', { d: line }));
    });
    fill(plot, svg('path', { class: 'grid', d: 'M0 0H100M0 50H100M0 100H100' }), lines.reverse());
    say(top, `${number(most)} ${unit}`);
    say(start, `${span(period)} ago`);
    fill(legend, series.map(({ name, figure }, hue) => el('li', {}, el(`i.${hueOf(hue)}`), name, el('b', {}, figure))),
      !series.length && el('li.soft', {}, none));
  }

  const figure = el('figure', { 'aria-hidden': 'true' }, top, plot, el('figcaption', {}, start, el('span', {}, 'now')));
  return { draw, node: el('section.panel.chart', {}, el('h2', {}, title), figure, legend) };
}
