// Logging in and out. Either loads the page anew. What was kept without a login moves
// into the account, and nothing of an account stays after its user has left.

import { button } from '../shared/buttons.js';
import { confirm, prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { field, form, password } from '../shared/forms.js';
import { gate, loginFields, nameField } from '../shared/gate.js';
import { isDenial } from '../shared/http.js';
import { queueAll } from './account.js';
import { config } from './config.js';
import { eraseDatabase } from './database.js';
import { turnOff } from './push.js';
import { lastPlace, link, restart } from './router.js';
import { save } from './saving.js';
import { api, becomeUser, forget, logIn, login } from './session.js';
import { state } from './state.js';

async function enter({ user, password }, { signal, path = lastPlace() ?? config.app_root, note } = {}) {
  const made = await logIn(user, password, signal);
  await save();
  queueAll();
  becomeUser(made);
  restart(path, note);
}

async function signUp(values) {
  await api('POST', '/v1/account', { username: values.user, password: newPasswordOf(values) });
  await enter({ user: values.user, password: values.fresh });
}

// A mistyped password cannot be reset by its user, so a new one is asked for twice.
export const newPasswordFields = (label, hint) =>
  [field(label, password('fresh', 'new-password')), field(`${label} again`, password('again', 'new-password'), hint)];

export function newPasswordOf({ fresh, again }) {
  if (fresh !== again) throw new Error('The two passwords differ');
  return fresh;
}

const fields = () => [loginFields(), moving()];

const moving = () => state.topics.length > 0 && el('small', {}, 'This browser’s topics and messages move into the account.');

// askToLogIn may be given the path to return to, and a note for the page there.
export const askToLogIn = then => prompt('Log in', { action: 'Log in' }, fields(), (values, signal) => enter(values, { ...then, signal }));

// explainDenial says what a rule has refused, and offers a login to someone who has none.
export const explainDenial = (verb, then) => error => {
  if (!isDenial(error)) throw error;
  if (login) throw new Error(`Your account may not ${verb} this topic`);
  throw Object.assign(new Error(`It takes a login to ${verb} this topic`), { remedy: button('Log in', () => askToLogIn(then)) });
};

const wayBack = () => !config.require_login && el('p', {}, link('a', lastPlace() ?? config.app_root, 'Go on without a login'));

export const loginView = () => gate('Log in', history.state?.ended && el('p.warn', {}, 'Your login has expired or was revoked.'),
  form({ action: 'Log in' }, fields(), values => enter(values)),
  config.enable_signup && el('p', {}, 'No account yet? ', link('a', '/signup', 'Sign up')), wayBack());

export const signUpView = () => gate('Make an account', form({ action: 'Sign up' }, [nameField(), newPasswordFields('Password'), moving()], signUp),
  el('p', {}, 'Have one already? ', link('a', '/login', 'Log in')), wayBack());

// leave clears this browser whatever the server says. A push service then refuses
// the subscription, which makes the server erase it too.
async function leave(path, note) {
  await turnOff().catch(() => {});
  await eraseDatabase();
  forget();
  restart(path, note);
}

let loggingOut = false; // the stream then ends as if the login had been revoked

export const loginEnded = () => loggingOut || leave('/login', { from: lastPlace(), ended: true });

export async function logOut() {
  loggingOut = true;
  const failure = await api('DELETE', '/v1/account/token').then(() => null, error => error);
  if (!failure || failure.status === 401) return leave(config.app_root);
  loggingOut = false;
  confirm('The login is still valid', `${failure.message}. You can clear this browser now, but the login stays valid until you revoke `
    + `“${login.label ?? 'inbox'}” under Settings in another browser, or it has been unused for 90 days.`, 'Log out anyway', () => leave(config.app_root));
}
