// Line drawings, which take the colour of the text around them.

import { svg } from './dom.js';

const outlines = {
  inbox: 'M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6L6 18',
  menu: 'M4 7h16M4 12h16M4 17h16',
  send: 'M12 19V5M6 11l6-6 6 6',
  sliders: 'M4 8h9m4 0h3M4 16h3m4 0h9M15 5.5v5M9 13.5v5',
  file: 'M6 3h8l4 4v14H6zM14 3v4h4',
  image: 'M4 5h16v14H4zM4 16l5-5 7 8m-2.5-3l2.5-3 4 4',
  out: 'M8 16l9-9M9 7h8v8',
  lock: 'M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3',
  hash: 'M10 4L8 20M16 4l-2 16M5 9h15M4 15h15',
  user: 'M12 4a4 4 0 100 8 4 4 0 000-8zM5 20c1-6.5 13-6.5 14 0',
  pulse: 'M3 12h4l3-7 4 14 3-7h4',
  phone: 'M7 3h10v18H7zM11 18h2',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  eye: 'M2.5 12c4-8.5 15-8.5 19 0-4 8.5-15 8.5-19 0zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z',
  leave: 'M10 4H5v16h5M10 12h10m-4-4l4 4-4 4',
  more: 'M5 11.3v1.4M12 11.3v1.4M19 11.3v1.4',
  muted: 'M4 9.5h3.5L12 6v12l-4.5-3.5H4zM16 9.5l5 5m0-5l-5 5',
  rest: 'M4 7v10M20 7v10M4 11h16v2H4z',
};

export const icon = name => svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: outlines[name] }));
