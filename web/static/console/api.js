// The admin API, which the commands use too. The login lasts as long as the tab.

import { isRevealing } from '../shared/dialogs.js';
import { ask, basic, wrongLogin } from '../shared/http.js';

const loginKey = 'tacet-console';

export const login = JSON.parse(sessionStorage.getItem(loginKey));

function forget() {
  sessionStorage.removeItem(loginKey);
  location.reload();
}

export const call = (operation, json = {}, signal = undefined) =>
  ask('POST', `v1/admin/${operation}`, { json, signal, authorization: `Bearer ${login.token}` }).catch(error => {
    if ((error.status === 401 || error.status === 403) && !isRevealing()) forget();
    throw error;
  });

export async function logIn({ user, password }) {
  const { token } = await ask('POST', 'v1/admin/log-in', { authorization: basic(user, password) }).catch(wrongLogin);
  sessionStorage.setItem(loginKey, JSON.stringify({ user, token }));
  location.reload();
}

export const logOut = () => call('remove-token', { User: login.user, Token: login.token }).finally(forget);

// dateOf returns null for Go's zero time.
export const dateOf = text => (text && !text.startsWith('0001') ? new Date(text) : null);

export const timeOfDay = time => new Date(time).toLocaleTimeString();
