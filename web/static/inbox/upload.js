// Sends a message. This uses XMLHttpRequest, since fetch does not tell how far an upload has got.

import { base64, refusalOf, unanswered, unreachable } from '../shared/http.js';
import { authorization, patience } from './session.js';

// The fields go into headers, as encoded words, and not into a URL that a proxy logs. With a file the text does too.
// There the server reads \n as a line break. A NUL between the two prevents that, and is dropped afterwards.
function headersOf({ text, ...fields }, file) {
  return Object.entries({ ...fields, filename: file?.name, message: file && text.replaceAll('\\n', '\\\0n') })
    .filter(([, value]) => value).map(([name, value]) => [`X-${name}`, `=?UTF-8?B?${base64(`${value}`)}?=`]);
}

function responseOf(request) {
  const headers = ['Content-Type', 'Retry-After'].map(name => [name, request.getResponseHeader(name) ?? '']);
  return new Response(request.response, { status: request.status, headers });
}

// upload returns the message as the server has taken it. It gives up once nothing has moved for a while.
export async function upload({ topic, ...fields }, file, { signal, onProgress }) {
  const request = new XMLHttpRequest();
  let timer;
  let whole = !file; // once all has left, stopping may come too late
  request.open('PUT', `/${topic}`);
  for (const header of headersOf(fields, file)) request.setRequestHeader(...header);
  if (authorization) request.setRequestHeader('Authorization', authorization);

  await new Promise((resolve, reject) => {
    function wait() {
      clearTimeout(timer);
      timer = setTimeout(() => reject(unanswered('PUT')), patience);
    }
    request.upload.onprogress = ({ loaded, total }) => {
      whole = loaded === total;
      onProgress(loaded, total);
      wait();
    };
    request.onload = resolve;
    request.onerror = () => reject(unreachable());
    signal.onabort = () => reject(new Error(whole ? 'Stopped, but the message had already left, and may still arrive' : 'Cancelled. Nothing was sent'));
    wait();
    request.send(file?.slice() ?? fields.text); // a slice has no type, which the server would take for the text's
  }).catch(error => {
    request.abort();
    throw error;
  }).finally(() => clearTimeout(timer));

  const response = responseOf(request);
  if (!response.ok) throw await refusalOf(response);
  return response.json();
}
