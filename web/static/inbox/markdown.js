// Turns the common part of Markdown into DOM nodes. HTML stays text, a link must
// have a harmless scheme, and an image waits to be asked for.

import { el } from '../shared/dom.js';
import { outLink, parseLink, parseWebLink, remoteImage } from './elsewhere.js';

// These bound the work that a hostile message can cause.
const maxLength = 16_384;
const maxDepth = 6;

const bareLink = /https?:\/\/(?:[^\s<>"()]|\([^\s<>"()]{0,200}\)){0,2000}(?:[^\s<>"().,;:!?'\]*]|\([^\s<>"()]{0,200}\))/;
const target = /\(((?:[^\s()]|\([^\s()]{0,200}\)){1,2000})(?: "[^"\n]{0,200}")?\)/.source;
const linkTo = (text, ...children) => parseLink(text) && outLink('a', parseLink(text), children);
const wrap = tag => ([, inner], depth, kinds) => el(tag, {}, inline(inner, depth, kinds));

// A kind of span is a pattern, and what makes its node. If that makes none, the match stays text.
const kind = (pattern, make) => [new RegExp(pattern, 'y'), make];

const styles = [
  kind(/\\([!-/:-@[-`{-~])/, ([, character]) => character),
  kind(/``(.{1,1000}?)``|`([^`]{1,1000})`/, ([, long, short]) => el('code', {}, long ?? short)),
  kind(/\*\*(?=\S)(.{1,1000}?\**)\*\*/, wrap('strong')),
  kind(/\b__(?=\S)(.{1,1000}?)__\b/, wrap('strong')),
  kind(/~~(?=\S)(.{1,1000}?)~~/, wrap('del')),
  kind(/\*(?=[^\s*])([^*]{0,1000}[^\s*])\*/, wrap('em')),
  kind(/\b_(?=[^\s_])(.{1,1000}?)_\b/, wrap('em')),
];
const address = kind(bareLink, ([url]) => linkTo(url, url));
const spans = [
  ...styles, address,
  kind(`!\\[([^\\]]{0,300})\\]${target}`, ([, name, url]) => parseWebLink(url) && remoteImage(parseWebLink(url), name || 'image')),
  kind(`\\[([^\\]]{1,300})\\]${target}`, ([, label, url], depth) => linkTo(url, inline(label, depth, styles))),
  kind(/<(https?:\/\/[^\s<>]{1,2000})>/, ([, url]) => linkTo(url, url)),
];

function inline(text, depth, kinds = spans) {
  if (depth > maxDepth) return [text];
  const nodes = [];
  let done = 0;
  for (const { index } of text.matchAll(/[\\`![<h*_~]/g)) {
    for (const [pattern, make] of index < done ? [] : kinds) {
      pattern.lastIndex = index;
      const match = pattern.exec(text);
      if (!match) continue;
      nodes.push(text.slice(done, index), make(match, depth + 1, kinds) || match[0]);
      done = index + match[0].length;
      break;
    }
  }
  return [...nodes, text.slice(done)];
}

const fence = /^ {0,3}(```|~~~)[^`]*$/;
const heading = /^ {0,3}#{1,6} +(.*)/;
const rule = /^ {0,3}([-*_])( *\1){2,} *$/;
const quote = /^ {0,3}> ?/;
const item = /^ ?(?:[-*+]|(\d{1,9})[.)]) +/;
const isProse = line => line.trim() && ![fence, heading, rule, quote, item].some(start => start.test(line));

function takeWhile(lines, test) {
  const end = lines.findIndex(line => !test(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function list(lines, depth) {
  const [, start] = item.exec(lines[0]);
  const items = [];
  while (item.test(lines[0] ?? '') && !item.exec(lines[0])[1] === !start) {
    const first = lines.shift().replace(item, '');
    const nested = takeWhile(lines, line => /^( {2}|\t)/.test(line)).map(line => line.replace(/^( {2,3}|\t)/, ''));
    items.push(el('li', {}, blocks([first, ...nested], depth + 1)));
  }
  return el(start ? 'ol' : 'ul', { start }, items);
}

// block takes one block, or one empty line, off the front of lines.
function block(lines, depth) {
  const [line] = lines;
  if (isProse(line)) return el('p', {}, inline(takeWhile(lines, isProse).join('\n'), 0));
  if (quote.test(line)) return el('blockquote', {}, blocks(takeWhile(lines, l => quote.test(l)).map(l => l.replace(quote, '')), depth + 1));
  if (item.test(line) && !rule.test(line)) return list(lines, depth);
  lines.shift();
  if (heading.test(line)) return el('h3', {}, inline(heading.exec(line)[1], 0));
  if (!fence.test(line)) return rule.test(line) && el('hr');
  const code = takeWhile(lines, l => !l.trimStart().startsWith(fence.exec(line)[1]));
  lines.shift();
  return el('pre', { tabindex: 0 }, code.join('\n'));
}

function blocks(lines, depth) {
  if (depth > maxDepth) return [el('p', {}, lines.join('\n'))];
  const nodes = [];
  while (lines.length) nodes.push(block(lines, depth));
  return nodes.filter(Boolean);
}

export const plain = text => [el('p', {}, text.length > maxLength ? text : inline(text, 0, [address]))];

export const markdown = text => (text.length > maxLength ? plain(text) : blocks(text.split(/\r?\n/), 0));
