// This browser's subscription to Web Push.

import { toast } from '../shared/frame.js';
import { ask } from '../shared/http.js';
import { config } from './config.js';
import { sequenceOf } from './messages.js';
import { api, patience } from './session.js';
import { state } from './state.js';
import { registration } from './worker.js';

export const maxTopics = 50;

let registered = ''; // the topics that the server has for this browser

const serverKey = () => Uint8Array.from(atob(config.web_push_public_key.replace(/-/g, '+').replace(/_/g, '/')), c => c.charCodeAt(0));

// One topic that may not be read would fail the whole list.
const topics = () => state.topics.filter(topic => state.caughtUp.includes(topic) && !state.muted.includes(topic)).slice(0, maxTopics);

const anySubscription = async () => (await registration)?.pushManager?.getSubscription();

// subscription ignores one that was made for an earlier key of the server.
async function subscription() {
  const found = config.enable_web_push && await anySubscription();
  return found && new Uint8Array(found.options.applicationServerKey).join() === serverKey().join() ? found : null;
}

// obstacle says why notifications cannot be turned on, if they cannot.
export function obstacle() {
  if (!config.enable_web_push) return 'This server is not set up to send them.';
  if (!isSecureContext) return 'Browsers allow them only on a page with HTTPS.';
  if (!window.PushManager || !window.Notification) return 'This browser does not offer them. On an iPhone, first add this page to the Home Screen.';
  return Notification.permission === 'denied' ? 'They are blocked in this browser’s settings for the site.' : null;
}

export const isOn = async () => Boolean(await subscription());

function register(found) {
  const { endpoint, keys } = found.toJSON();
  registered = topics().join();
  return api('POST', '/v1/webpush', { endpoint, ...keys, topics: topics() });
}

export async function turnOn() {
  if (await Notification.requestPermission() !== 'granted') throw new Error('The browser did not allow notifications');
  if (!await registration) throw new Error('The browser did not start the service worker');
  await (await anySubscription())?.unsubscribe();
  const { pushManager } = await navigator.serviceWorker.ready;
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: serverKey() });
  await register(made).catch(async error => {
    await made.unsubscribe();
    throw error;
  });
}

// turnOff proves itself by the subscription's secret, and so works after a login has ended.
export async function turnOff() {
  for (const shown of await notifications()) shown.close();
  const found = await anySubscription();
  if (!found) return;
  const { endpoint, keys } = found.toJSON();
  await found.unsubscribe();
  await ask('DELETE', '/v1/webpush', { json: { endpoint, auth: keys.auth }, patience }).catch(() => {}); // the push service will tell it
}

// followTopics also renews the subscription, once for each visit.
export async function followTopics() {
  if (state.trouble) registered = null;
  if (state.connection !== 'live' || registered === topics().join()) return;
  registered = topics().join();
  const found = await subscription();
  if (found) await register(found).catch(error => toast(`Notifications were not updated. ${error.message}`));
}

const notifications = async () => await (await registration)?.getNotifications?.().catch(() => null) ?? [];

// withdraw closes the notification of a message that was cleared or deleted.
export async function withdraw(event) {
  for (const shown of await notifications()) if (shown.tag === sequenceOf(event)) shown.close();
}
