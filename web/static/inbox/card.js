// Draws one message.

import { button, iconButton } from '../shared/buttons.js';
import { copy } from '../shared/dialogs.js';
import { el, fill, say } from '../shared/dom.js';
import { moment, size } from '../shared/format.js';
import { focusTitle, toast } from '../shared/frame.js';
import { icon } from '../shared/icons.js';
import { read } from './account.js';
import { outLink, parseLink, parseWebLink, remoteImage, remoteRequest } from './elsewhere.js';
import { emojiOf } from './emoji.js';
import { enlargeable } from './enlarge.js';
import { markdown, plain } from './markdown.js';
import { removeWithUndo } from './removal.js';
import { link } from './router.js';
import { nameOf } from './state.js';

export const priorities = [['5', 'Urgent'], ['4', 'High'], ['3', 'Normal'], ['2', 'Low'], ['1', 'Lowest']];

const isImage = ({ type, name }) => (type ? /^image\/(png|jpeg|gif|webp|avif)$/.test(type) : /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name));

function textOf(m) {
  if (m.encoding) return [el('p.soft', {}, 'A binary message for an app')];
  return (m.content_type === 'text/markdown' ? markdown : plain)(m.message ?? '');
}

// attachmentOf returns its preview and its buttons. Only an upload has an expiry,
// so a publisher cannot make the page fetch a URL of its choice.
function attachmentOf({ attachment: a }) {
  const url = a && parseWebLink(a.url);
  if (!url) return [];
  const label = detail => [icon('file'), el('span', {}, a.name), el('small', {}, detail)];
  if (!a.expires) return [null, outLink('a.button', url, label(url.host)), isImage(a) && remoteImage(url, 'image')];
  if (a.expires * 1000 < Date.now()) return [null, el('button', { disabled: true }, label('expired'))];
  const image = more => el('img.preview', { src: url.pathname, alt: a.name, ...more });
  const preview = isImage(a) && enlargeable(image({ loading: 'lazy', onerror: () => preview.remove() }), a.name, image);
  return [preview, el('a.button', { href: url.pathname, download: a.name }, label(size(a.size ?? 0)))];
}

function actionOf(m, action) {
  const done = () => action.clear && read([m]);
  const label = el('span', {}, action.label);
  const url = (action.action === 'view' ? parseLink : parseWebLink)(action.url);
  if (action.action === 'copy') return button(label, () => copy(action.value).then(done));
  if (action.action === 'view' && url) {
    const view = outLink('a.button', url, label, icon('out'));
    view.addEventListener('click', done);
    return view;
  }
  if (action.action !== 'http' || !url) return el('button', { disabled: true, title: 'A browser cannot do this' }, label);
  return button(label, async () => {
    const status = await remoteRequest(url, action);
    if (status >= 400) throw new Error(`${url.host} answered ${status}`);
    if (!status) return toast(`${url.host} got the request, but hides its answer, so it may have failed`);
    toast(`Done: ${url.host} answered ${status}`);
    done();
  }, { title: `${action.method ?? 'POST'} ${url}` });
}

// newCard returns the node, and the means to bring its changing parts up to date.
export function newCard(m, showTopic) {
  const { priority = 3, tags = [] } = m;
  const date = new Date(m.time * 1000);
  const time = el('time', { datetime: date.toISOString(), title: date.toLocaleString() });
  const source = showTopic && link('a', `/${m.topic}`);
  const emojis = el('span.emoji');
  const plainTags = el('div.line');
  const text = el('div.text', { dir: 'auto' }, textOf(m));
  const title = m.title && el('h2', { dir: 'auto' }, m.title);
  (title || text.querySelector('p, h3') || text).prepend(emojis);
  const [preview, ...files] = attachmentOf(m);
  const [click, picture] = [parseLink(m.click), parseWebLink(m.icon)];
  const tone = { 5: '.bad', 4: '.warn' }[priority] ?? '';

  const node = el(`article.card${priority === 5 ? '.urgent' : priority < 3 ? '.low' : ''}`, {},
    el('header', {},
      el('span.dot', { role: 'img', 'aria-label': 'Unread' }), source, time,
      priority !== 3 && el(`span.badge${tone}`, {}, new Map(priorities).get(`${priority}`), el('span.unseen', {}, ' priority'))),
    title, text, preview, plainTags,
    el('div.line', {},
      m.actions?.map(action => actionOf(m, action)),
      click && outLink('a.button', click, el('span', {}, click.host || click.href), icon('out')),
      files, picture && remoteImage(picture, 'icon')),
    iconButton('close', 'Remove from this browser', () => {
      const neighbour = node.nextElementSibling ?? node.previousElementSibling;
      if (neighbour) neighbour.lastElementChild.focus();
      else focusTitle();
      removeWithUndo([m]);
    }));

  function update(unread) {
    node.classList.toggle('unread', unread);
    if (source) say(source, nameOf(m.topic));
    say(time, moment(date));
    say(emojis, tags.map(emojiOf).join(''));
    const words = tags.filter(tag => emojiOf(tag) === '');
    if (words.join('') !== plainTags.textContent) fill(plainTags, words.map(tag => el('span.badge', {}, tag)));
  }
  return { node, update };
}
