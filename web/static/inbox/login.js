// Logging in and out. Either loads the page anew, so that nothing of the last user stays.

import { prompt } from '../shared/dialogs.js';
import { el } from '../shared/dom.js';
import { field, form, password } from '../shared/forms.js';
import { gate, loginFields, nameField } from '../shared/gate.js';
import { ask } from '../shared/http.js';
import { config } from './config.js';
import { turnOff } from './push.js';
import { link } from './router.js';
import { api, forget, logIn } from './session.js';

async function enter({ user, password }) {
  await logIn(user, password);
  location.replace(['/login', '/signup'].includes(location.pathname) ? config.app_root : location.pathname);
}

async function signUp(values) {
  await ask('POST', '/v1/account', { json: { username: values.user, password: newPasswordOf(values) } });
  await enter({ user: values.user, password: values.fresh });
}

// A mistyped password cannot be reset by its user, so a new one is asked for twice.
export const newPasswordFields = (label, hint) =>
  [field(label, password('fresh', 'new-password')), field(`${label} again`, password('again', 'new-password'), hint)];

export function newPasswordOf({ fresh, again }) {
  if (fresh !== again) throw new Error('The two passwords differ');
  return fresh;
}

export const askToLogIn = () => prompt('Log in', { action: 'Log in' }, loginFields(), enter);

const wayBack = () => !config.require_login && el('p', {}, link('a', config.app_root, 'Go on without a login'));

export const loginView = () => gate('Log in', form({ action: 'Log in' }, loginFields(), enter),
  config.enable_signup && el('p', {}, 'No account yet? ', link('a', '/signup', 'Sign up')), wayBack());

export const signUpView = () => gate('Make an account', form({ action: 'Sign up' }, [nameField(), newPasswordFields('Password')], signUp),
  el('p', {}, 'Have one already? ', link('a', '/login', 'Log in')), wayBack());

// leave clears this browser whatever the server says. A push service then refuses
// the subscription, which makes the server erase it too.
export async function leave(path) {
  await turnOff().catch(() => {});
  forget();
  location.replace(path);
}

export async function logOut() {
  await api('DELETE', '/v1/account/token').catch(() => {}); // unused, it runs out
  await leave(config.app_root);
}
