// Logging in and out. Either loads the page anew, so that nothing of the last user stays.

import { button, field, form, input, password, prompt } from '../shared/controls.js';
import { el } from '../shared/dom.js';
import { loginFields } from '../shared/forms.js';
import { ask } from '../shared/http.js';
import { turnOff } from './push.js';
import { api, config, forget, logIn } from './session.js';

async function enter({ user, password }) {
  await logIn(user, password);
  location.replace(['/login', '/signup'].includes(location.pathname) ? config.app_root : location.pathname);
}

function askToSignUp() {
  prompt('Make an account', { action: 'Sign up' }, [
    field('User name', input('user', { autocomplete: 'username' })), field('Password', password('password', 'new-password')),
  ], async values => {
    await ask('POST', '/v1/account', { json: { username: values.user, password: values.password } });
    await enter(values);
  });
}

export const askToLogIn = () => prompt('Log in', { action: 'Log in' }, loginFields(), enter);

export const loginView = () => ({
  title: 'Log in',
  gated: true,
  node: el('div.gate', {},
    el('p.brand', {}, el('img', { src: '/static/shared/icon.svg', alt: '', width: 26, height: 26 }), 'tacet'),
    el('h1', {}, 'Log in'),
    form({ action: 'Log in', beside: config.enable_signup && button('Sign up', askToSignUp) }, loginFields(), enter)),
});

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
