// Starts the service worker, and follows its lead.

import { config } from './config.js';
import { go } from './router.js';

export let registration; // a promise, of nothing where there can be no worker

export function startWorker() {
  const url = `/sw.js?root=${config.app_root}`;
  const trusted = window.trustedTypes?.createPolicy('worker', { createScriptURL: () => url }).createScriptURL('') ?? url;
  registration = navigator.serviceWorker?.register(trusted).catch(() => null);
  navigator.serviceWorker?.addEventListener('message', ({ data }) => go(data)); // a notification was clicked
}
