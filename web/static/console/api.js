// The admin API, which the commands use too. The login lasts as long as the tab.

import { say } from '../shared/dom.js';
import { frame } from '../shared/frame.js';
import { ask, basic, wrongLogin } from '../shared/http.js';

const loginKey = 'tacet-console';
const stale = 'What is shown may be out of date.';

export const login = JSON.parse(sessionStorage.getItem(loginKey));

function forget() {
  sessionStorage.removeItem(loginKey);
  location.reload();
}

export async function call(operation, json = {}, signal = undefined) {
  try {
    const result = await ask('POST', `v1/admin/${operation}`, { json, signal, authorization: `Bearer ${login.token}` });
    say(frame.banner, '');
    return result;
  } catch (error) {
    if (error.status === 401 || error.status === 403) forget();
    if (error.status === 0 && !signal?.aborted) say(frame.banner, `${error.message}. ${stale}`);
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
    if (!document.hidden) await act().catch(error => signal.aborted || say(frame.banner, `${error.message}. ${stale}`));
    await new Promise(resolve => setTimeout(resolve, interval));
  }
}

// dateOf returns null for Go's zero time.
export const dateOf = text => (text && !text.startsWith('0001') ? new Date(text) : null);
