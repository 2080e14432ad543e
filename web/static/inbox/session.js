// Who is logged in, and what this browser keeps for them.

import { basic, isDenial, Refusal, send, wrongLogin } from '../shared/http.js';
import { loginLabel } from './label.js';

export const patience = 15_000;

const dayInSeconds = 86400;
const loginKey = 'tacet.login';

// A login outlasts a push subscription, which ends with it.
const nextExpiry = () => Math.floor(Date.now() / 1000) + 90 * dayInSeconds;

function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export const login = read(loginKey);

export const stillLoggedIn = () => read(loginKey)?.token === login?.token;

export const recall = name => read(`tacet.${name}`);

// keep reports false if there is no room. A tab that has outlived its login keeps nothing.
export function keep(name, value) {
  try {
    if (stillLoggedIn()) localStorage.setItem(`tacet.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const authorization = login && `Bearer ${login.token}`;

export const request = (method, path, options) => send(method, path, { authorization, patience, ...options });

export const api = async (method, path, json, options) => (await request(method, path, { json, ...options })).json();

export async function logIn(user, password, signal) {
  const json = { label: loginLabel(), expires: nextExpiry() };
  const { token, expires } = await api('POST', '/v1/account/token', json, { authorization: basic(user, password), signal }).catch(error => {
    if (error.status === 404) throw new Refusal('This server has no accounts');
    if (isDenial(error)) throw new Refusal('This login is for a device or a script, and cannot open the inbox');
    wrongLogin(error);
  });
  const { username } = await api('GET', '/v1/account', undefined, { authorization: `Bearer ${token}`, signal });
  return { user: username, token, expires, label: json.label };
}

// becomeUser is the last that a page without a login may keep.
export const becomeUser = made => localStorage.setItem(loginKey, JSON.stringify(made));

export async function renewLogin() {
  const expires = nextExpiry();
  if (!login || expires - login.expires < dayInSeconds) return;
  await api('PATCH', '/v1/account/token', { expires });
  keep('login', Object.assign(login, { expires }));
}

export function forget() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith('tacet.') && key !== 'tacet.config') localStorage.removeItem(key);
  }
}

for (const event of ['storage', 'pageshow']) addEventListener(event, () => stillLoggedIn() || location.reload());
