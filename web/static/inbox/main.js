// The inbox: shows the view that the path names, and keeps it up to date.

import { el, say } from '../shared/dom.js';
import { arrive, brand, mount, show } from '../shared/frame.js';
import { followAccount } from './account.js';
import { drawBanner } from './banner.js';
import { config, loadConfig } from './config.js';
import { feedView } from './feed.js';
import { loginEnded, loginView, signUpView } from './login.js';
import { unreadIn } from './messages.js';
import { drawNavigation } from './navigation.js';
import { resumeDraft } from './publish.js';
import { followTopics, withdraw } from './push.js';
import { startSaving } from './saving.js';
import { login, renewLogin } from './session.js';
import { settingsView } from './settings.js';
import { chimeFor } from './sound.js';
import { nameOf, state, watch } from './state.js';
import { startStream } from './stream.js';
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
  drawBanner();
  document.body.dataset.connection = state.connection;
  const unread = unreadIn();
  document.title = unread ? `(${unread}) tacet` : 'tacet'; // a topic here would go into the history's titles
}

function announce(m) {
  if (state.muted.includes(m.topic)) return;
  say(arrivals, `New in ${nameOf(m.topic)}: ${(m.title ?? m.message ?? '').slice(0, 200)}`);
  chimeFor(m);
}

await Promise.all([startSaving(), loadConfig().catch(() => {})]); // offline, the last config serves
mount('Topics', brand());
document.body.append(arrivals);
startWorker();
watch(followAccount);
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
  startStream({ arrived: announce, withdrawn: withdraw, loggedOut: loginEnded });
  resumeDraft();
  shareWithOtherTabs();
  renewLogin().catch(() => {}); // the next visit tries again
}
