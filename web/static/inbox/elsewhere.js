// All that leads to another host. Nothing here happens before a click.

import { button } from '../shared/buttons.js';
import { el } from '../shared/dom.js';
import { icon } from '../shared/icons.js';
import { enlargeable } from './enlarge.js';

const patience = 30_000;

// parseLink returns null for any scheme that could run or read something here.
export function parseLink(text, schemes = ['https:', 'http:', 'mailto:', 'tel:', 'geo:']) {
  try {
    const url = new URL(text);
    return schemes.includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

export const parseWebLink = text => parseLink(text, ['https:', 'http:']);

export const outLink = (selector, url, ...children) =>
  el(selector, { href: url, title: url, target: '_blank', rel: 'noopener noreferrer' }, children);

// inFrame gives an order to a sandboxed frame, which alone may connect to other hosts.
function inFrame(frame, order) {
  return new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
    frame.addEventListener('load', () => frame.contentWindow.postMessage(order, '*', [port2]), { once: true });
    setTimeout(() => reject(new Error(`The other host did not answer${order.image ? '' : ', but may still do what was asked'}`)), patience);
  });
}

const newFrame = title => el('iframe.preview', { src: '/static/inbox/remote.html', sandbox: 'allow-scripts', title, hidden: true });

export function remoteImage(url, name) {
  return button([icon('image'), el('span', {}, `Load ${name}`), el('small', {}, url.host)], async control => {
    const frame = newFrame(name);
    const loaded = inFrame(frame, { image: url.href, name });
    const holder = enlargeable(frame, name, () => {
      const large = Object.assign(newFrame(name), { hidden: false });
      inFrame(large, { image: url.href, name }).catch(error => large.replaceWith(error.message));
      return large;
    });
    control.after(holder);
    try {
      const { width, height } = await loaded;
      Object.assign(frame.style, { width: `${Math.min(width, 320 * width / height)}px`, aspectRatio: width / height });
      frame.hidden = false;
      control.remove();
    } catch (error) {
      holder.remove();
      throw error;
    }
  }, { title: `${url.host} will see your address` });
}

// remoteRequest returns the status, or 0 where the browser may not see it.
export async function remoteRequest(url, { method, headers, body }) {
  const frame = newFrame('Request');
  const answered = inFrame(frame, { url: url.href, method, headers, body, readable: url.origin === location.origin });
  document.body.append(frame);
  return (await answered.finally(() => frame.remove())).status;
}
