// The inbox: shows the view that the path names, and keeps it up to date.

import { byID, fill, icon, say } from '../shared/dom.js';
import { feedView } from './feed.js';
import { leave, loginView } from './login.js';
import { drawNavigation } from './navigation.js';
import { followTopics, withdraw } from './push.js';
import { config, loadConfig, login, renewLogin } from './session.js';
import { settingsView } from './settings.js';
import { state, unreadIn, watch } from './state.js';
import { start } from './stream.js';
import { isTopic, visit } from './topics.js';

const mustLogIn = () => config.require_login && !login;

let view;
let openPath;

function open() {
  openPath = location.pathname;
  const name = openPath.slice(1);
  const topic = openPath !== config.app_root && isTopic(name) && !['settings', 'login'].includes(name) ? name : undefined;
  if (mustLogIn() || !login && ['login', 'signup'].includes(name)) view = loginView();
  else view = ['settings', 'account'].includes(name) ? settingsView() : feedView(topic);
  document.body.classList.toggle('gated', Boolean(view.gated));
  say(byID('title'), view.title);
  fill(byID('tools'), view.tools);
  fill(byID('view'), view.node);
  visit(topic);
}

function draw() {
  view.update?.();
  drawNavigation();
  say(byID('connection'), state.connection === 'offline' ? 'Offline. What you miss arrives when the server is back in reach.' : '');
  document.body.dataset.connection = state.connection;
  document.title = `${unreadIn() ? `(${unreadIn()}) ` : ''}tacet`; // a topic here would go into the history's titles
}

await loadConfig().catch(() => {}); // offline, the last one serves
fill(byID('menu'), icon('menu'));
watch(draw);
watch(followTopics);
open();

addEventListener('popstate', () => {
  if (byID('nav').matches(':popover-open')) byID('nav').hidePopover();
  if (location.pathname !== openPath) open();
  scrollTo(0, 0);
  byID('title').focus();
});
document.addEventListener('visibilitychange', draw);
addEventListener('keydown', event => {
  const search = document.querySelector('[type=search]');
  if (event.key !== '/' || !search || event.target.closest('input, textarea, dialog')) return;
  event.preventDefault();
  search.focus();
});

if (!mustLogIn()) {
  start({
    arrived: m => say(byID('arrivals'), `New in ${m.topic}: ${(m.title ?? m.message ?? '').slice(0, 200)}`),
    withdrawn: withdraw,
    loggedOut: () => login && leave('/login'),
  });
  renewLogin().catch(() => {}); // the next visit tries again
}
