// Runs in a sandboxed frame, and carries out one order of the inbox at another host.

async function show({ image: src, name: alt }) {
  const image = Object.assign(new Image(), { src, alt });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  document.documentElement.style.colorScheme = 'light dark';
  document.body.style.margin = 0;
  Object.assign(image.style, { display: 'block', width: '100vw', height: '100vh', objectFit: 'contain' });
  document.body.append(image);
  return { width: image.naturalWidth || 300, height: image.naturalHeight || 150 };
}

// A simple request needs no consent from its host, but then its answer is hidden.
// The inbox's own server always consents, and so is readable.
async function call({ url, method = 'POST', headers, body, readable }) {
  const simple = !readable && !headers && ['GET', 'HEAD', 'POST'].includes(method);
  const { status } = await fetch(url, { method, headers, body, mode: simple ? 'no-cors' : 'cors', credentials: 'omit', cache: 'no-store' });
  return { status };
}

addEventListener('message', async ({ source, data, ports: [port] }) => {
  if (source !== parent) return;
  const error = data.image ? 'The image could not be loaded' : 'The request failed, or its host does not take requests from web pages';
  port.postMessage(await (data.image ? show(data) : call(data)).catch(() => ({ error })));
});
