// The invitation: a button that spends the link, and then the steps for this device.

import { once } from '../shared/buttons.js';
import { el, fill, say } from '../shared/dom.js';
import { brand } from '../shared/frame.js';
import { ask } from '../shared/http.js';
import { newKeyPair } from './files.js';
import { kinds } from './steps.js';
import { showProgress } from './ticks.js';

const [device, secret] = location.hash.slice(1).split('/');
const call = (action, more) => ask('POST', action, { json: { device, secret, ...more } });
const isGone = error => error.code === 40490;

// A phone may unload the tab while its owner is in another app, and the link works only once.
const loginKey = `tacet-invitation${location.hash}`;

let kind = guessKind();

function guessKind() {
  if (/Android/.test(navigator.userAgent)) return 'android';
  return /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1 ? 'iPhone' : 'computer';
}

function show(title, ...children) {
  const heading = el('h1', { tabindex: -1 }, title);
  fill(document.querySelector('main'), brand(), heading, children);
  heading.focus();
  scrollTo(0, 0);
}

const tell = (title, text) => show(title, el('p', {}, text));

function chooser(changed) {
  const choice = ([name, { label }]) => el('label', {}, label,
    el('input.unseen', { type: 'radio', name: 'kind', checked: name === kind, onchange() { kind = name; changed(); } }));
  return el('fieldset.kinds', {}, el('legend', {}, 'What are you setting up?'), Object.entries(kinds).map(choice));
}

// accept makes the key first, so that a browser which cannot does not spend the link.
async function accept({ way, again, wakesIPhones }) {
  const { privateKey, publicKey } = way !== 'tunnel' ? {} : await newKeyPair().catch(() => {
    throw new Error(isSecureContext
      ? 'This browser cannot make the key that your phone needs. Update it, or open the link in another. The link still works.'
      : 'A browser makes the key that your phone needs only on an https:// page. Tell the person who invited you.');
  });
  const login = { ...await call('accept', { publicKey }), way, again, wakesIPhones, privateKey, kind };
  sessionStorage.setItem(loginKey, JSON.stringify(login));
  guide(login);
}

function offer(status) {
  const problem = el('p.problem', { role: 'alert' });
  const start = el('button.primary', { onclick: once(() => accept(status), text => say(problem, text)) }, 'Start');
  const unsuited = el('p.caution', {}, 'This server lets only Android phones in by a link. Ask the person who invited you for another way. The link still works on Android.');
  function fit() {
    start.hidden = status.way === 'tunnel' && kind !== 'android';
    unsuited.hidden = !start.hidden;
  }
  fit();
  show('Set up notifications',
    el('p', {}, 'This link connects one device, ', el('b', {}, device), ', to ', el('b', {}, location.hostname), ' for its notifications. It takes about five minutes.'),
    chooser(fit),
    el('p.soft', {}, 'The link works once, so press Start on the device itself, and keep this page open until you are done.'),
    status.again && el('p.caution', {}, 'This device was set up before. Its old login stops working when you press Start.'),
    unsuited, start, problem);
}

function finish() {
  sessionStorage.removeItem(loginKey);
  tell('That is all', 'This page has forgotten your login. You can close it.');
}

function guide(login) {
  const steps = el('ol.steps');
  const trouble = el('p.problem', { role: 'status' });
  let progress = { connected: false, arrived: false, registered: false };
  function draw() {
    sessionStorage.setItem(loginKey, JSON.stringify({ ...login, kind }));
    fill(steps, kinds[kind].steps(login));
    showProgress(progress);
  }
  async function follow() {
    try {
      if (!document.hidden && showProgress(progress)) showProgress(progress = await call('status'));
      say(trouble, '');
    } catch (error) {
      if (isGone(error)) return fail(error);
      say(trouble, `${error.message}. The ticks may be out of date.`);
    }
    if (steps.isConnected) setTimeout(follow, 1000);
  }
  kind = login.kind;
  show('Follow these steps in order', !login.profile && chooser(draw), steps, trouble, el('button', { onclick: finish }, 'I am done'));
  draw();
  follow();
}

function fail(error) {
  if (!isGone(error)) return show('Something went wrong', el('p', {}, `${error.message}.`), el('button', { onclick: () => location.reload() }, 'Try again'));
  sessionStorage.removeItem(loginKey);
  tell('This link no longer works', 'It has expired, or a newer one has taken its place. If your phone is not set up yet, ask for a new link.');
}

async function open() {
  const login = JSON.parse(sessionStorage.getItem(loginKey));
  if (login) return guide(login);
  if (!secret) return tell('This link is not complete', 'Its end is missing. Copy the whole link, and open it again.');
  const status = await call('status');
  if (!status.accepted) return offer(status);
  tell('This link has been used', 'If that was you, go back to the tab where you pressed Start, or ask for a new link. If it was not you, tell the person who invited you.');
}

addEventListener('hashchange', () => location.reload());
open().catch(fail);
