// The inbox: shows the view that the path names, and keeps it up to date.

import { el, say } from '../shared/dom.js';
import { arrive, brand, frame, mount, show } from '../shared/frame.js';
import { config, loadConfig } from './config.js';
import { feedView } from './feed.js';
import { leave, loginView, signUpView } from './login.js';
import { drawNavigation } from './navigation.js';
import { followTopics, withdraw } from './push.js';
import { login, renewLogin } from './session.js';
import { settingsView } from './settings.js';
import { state, unreadIn, watch } from './state.js';
import { isResting, startStream } from './stream.js';
import { shareWithOtherTabs } from './tabs.js';
import { isTopic, visit } from './topics.js';
import { startWorker } from './worker.js';

const mustLogIn = () => config.require_login && !login;

const arrivals = el('p.unseen', { 'aria-live': 'polite' });
let view;
let openPath;

function viewAt(path) {
  const name = path.slice(1);
  if (!login && name === 'signup' && config.enable_signup) return signUpView();
  if (mustLogIn() || !login && ['login', 'signup'].includes(name)) return loginView();
  if (['settings', 'account'].includes(name)) return settingsView();
  return feedView(path !== config.app_root && isTopic(name) ? name : undefined);
}

function open() {
  openPath = location.pathname;
  view = viewAt(openPath);
  show(view);
  visit(view.topic);
}

function draw() {
  view.update?.();
  drawNavigation();
  say(frame.banner, state.connection === 'offline' ? 'Offline. What you miss arrives when the server is back in reach.' : '');
  document.body.dataset.connection = state.connection;
  const unread = isResting() ? 0 : unreadIn(); // the tab with the stream has the true count
  document.title = unread ? `(${unread}) tacet` : 'tacet'; // a topic here would go into the history's titles
}

await loadConfig().catch(() => {}); // offline, the last one serves
mount('Topics', brand());
document.body.append(arrivals);
startWorker();
watch(draw);
watch(followTopics);
open();

addEventListener('popstate', () => {
  if (location.pathname !== openPath) open();
  arrive();
});
document.addEventListener('visibilitychange', draw);
addEventListener('keydown', event => {
  const search = document.querySelector('[type=search]:not([hidden])');
  if (event.key !== '/' || !search || event.target.closest('input, textarea, dialog')) return;
  event.preventDefault();
  search.focus();
});

if (!mustLogIn()) {
  startStream({
    arrived: m => say(arrivals, `New in ${m.topic}: ${(m.title ?? m.message ?? '').slice(0, 200)}`),
    withdrawn: withdraw,
    loggedOut: () => leave('/login'),
  });
  shareWithOtherTabs();
  renewLogin().catch(() => {}); // the next visit tries again
}
