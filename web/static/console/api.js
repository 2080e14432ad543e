// The admin API, which the commands use too. The login lasts as long as the tab.

import { byID, say } from '../shared/dom.js';
import { ask, basic, wrongLogin } from '../shared/http.js';

const loginKey = 'tacet-console';

export const login = JSON.parse(sessionStorage.getItem(loginKey));

function forget() {
  sessionStorage.removeItem(loginKey);
  location.reload();
}

export async function call(operation, json = {}, signal = undefined) {
  try {
    const result = await ask('POST', `v1/admin/${operation}`, { json, signal, authorization: `Bearer ${login.token}` });
    say(byID('connection'), '');
    return result;
  } catch (error) {
    if (error.status === 401 || error.status === 403) forget();
    if (!error.status && !signal?.aborted) say(byID('connection'), 'The server cannot be reached. What is shown may be out of date.');
    throw error;
  }
}

export async function logIn({ user, password }) {
  const { token } = await ask('POST', 'v1/admin/log-in', { authorization: basic(user, password) }).catch(wrongLogin);
  sessionStorage.setItem(loginKey, JSON.stringify({ user, token }));
  location.reload();
}

export const logOut = () => call('remove-token', { User: login.user, Token: login.token }).finally(forget);

// repeat calls act until the signal is aborted, and spares the server while the tab is hidden.
export async function repeat(interval, signal, act) {
  while (!signal.aborted) {
    if (!document.hidden) await act().catch(() => {}); // call has shown it
    await new Promise(resolve => setTimeout(resolve, interval));
  }
}

// dateOf returns null for Go's zero time.
export const dateOf = text => (text && !text.startsWith('0001') ? new Date(text) : null);
