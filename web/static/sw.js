// Shows pushes, and keeps the inbox's own files so that it opens offline. The
// server puts `files` in front: their paths, each with its version.

const page = '/static/inbox/index.html';
const patience = 5000;
const root = new URLSearchParams(location.search).get('root');

let gaveUp = 0; // when the server last failed to answer in time

const isInbox = ({ origin, pathname }) => origin === location.origin && (pathname === root || /^\/[-\w]*$/.test(pathname));

async function keepFiles() {
  const cache = await caches.open('tacet');
  await cache.addAll(Object.keys(files));
  for (const name of await caches.keys()) if (name !== 'tacet') await caches.delete(name); // ntfy's, after a move
  await skipWaiting();
}

addEventListener('install', event => event.waitUntil(keepFiles()));
addEventListener('activate', event => event.waitUntil(clients.claim()));

// The server comes first, so that a page never mixes two versions. A proxy answers for one that is down.
// Once it has kept the page waiting, the page's other files do not wait again.
async function fetchOrKept(request, path) {
  const answer = fetch(request).catch(() => Response.error());
  const hung = request.mode !== 'navigate' && Date.now() - gaveUp < patience;
  const response = hung ? null : await Promise.race([answer, new Promise(resolve => setTimeout(resolve, patience))]);
  if (!hung) gaveUp = response ? 0 : Date.now();
  const failed = !response || response.type === 'error' || response.status >= 502;
  return failed && await caches.match(path) || answer;
}

addEventListener('fetch', event => {
  const { request } = event;
  const url = new URL(request.url);
  if (request.method !== 'GET' || url.origin !== location.origin) return;
  if (url.pathname in files) event.respondWith(fetchOrKept(request, url.pathname));
  else if (request.mode === 'navigate' && isInbox(url)) event.respondWith(fetchOrKept(request, page));
});

// A notification loads nothing from another host, so a message's icon is left out.
function notify({ event, message: m, emoji }) {
  const icon = '/static/inbox/icon.png';
  if (event === 'subscription_expiring') {
    return registration.showNotification('Notifications will stop soon', { body: 'Open the inbox to keep them on.', icon, data: '/settings' });
  }
  return registration.showNotification([emoji, m.title ?? m.topic].filter(Boolean).join(' '), {
    body: m.message, icon, timestamp: m.time * 1000,
    tag: `${m.topic}/${m.sequence_id ?? m.id}`, renotify: true,
    silent: m.priority < 3 || null, requireInteraction: m.priority === 5,
    data: /^https?:\/\//i.test(m.click ?? '') ? m.click : `/${m.topic}`,
  });
}

// follow shows a path in the inbox that was used last. Only the page knows where it has moved since it was loaded.
async function follow(link) {
  const windows = link.startsWith('/') ? await clients.matchAll({ type: 'window' }) : [];
  const inbox = windows.find(client => isInbox(new URL(client.url)));
  if (!inbox) return clients.openWindow(link);
  inbox.postMessage(link);
  return inbox.focus();
}

addEventListener('push', event => event.waitUntil(notify(event.data.json())));

addEventListener('notificationclick', event => {
  event.notification.close();
  event.waitUntil(follow(event.notification.data));
});
