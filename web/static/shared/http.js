// Requests to the page's own server.

// A Refusal has the status 0 if there was no answer.
export class Refusal extends Error {
  constructor(reason, status = 0, { code, wait = 0 } = {}) {
    const text = reason.replace(/^invalid request: /, ''); // the server's prefix means nothing beside a form
    super(text[0].toUpperCase() + text.slice(1));
    Object.assign(this, { status, code, wait });
  }
}

export const base64 = text => btoa(Array.from(new TextEncoder().encode(text), byte => String.fromCharCode(byte)).join(''));

export const basic = (user, password) => `Basic ${base64(`${user}:${password}`)}`;

export const unreachable = () => new Refusal('The server cannot be reached');

export const unanswered = method => new Refusal(`The server did not answer${method === 'GET' ? '' : ', but may still do what was asked'}`);

// send returns a successful response, and throws a Refusal for any other. Its patience
// covers the body too, unless that is a stream, which its reader has to watch.
export async function send(method, path, { json, body, headers, authorization, signal, stream, keepalive, patience = 90_000 } = {}) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), patience);
  const response = await fetch(path, {
    method, keepalive, cache: 'no-store', signal: AbortSignal.any([late.signal, signal].filter(Boolean)),
    body: json === undefined ? body : JSON.stringify(json),
    headers: { ...headers, ...(authorization && { Authorization: authorization }) },
  }).catch(() => {
    signal?.throwIfAborted();
    throw late.signal.aborted ? unanswered(method) : unreachable();
  });
  if (!response.ok) throw await refusalOf(response);
  if (stream) clearTimeout(timer);
  return response;
}

export async function refusalOf(response) {
  const { error, code } = await reasonOf(response);
  return new Refusal(error || `The server answered ${response.status}`, response.status, { code, wait: 1000 * response.headers.get('Retry-After') });
}

async function reasonOf(response) {
  const type = response.headers.get('Content-Type') ?? '';
  if (type.startsWith('application/json')) return response.json();
  return { error: type.startsWith('text/plain') && (await response.text()).trim() };
}

// isDenial tells a rule's refusal from that of a server which is reached from outside its private network.
export const isDenial = error => error.code === 40301;

export const ask = async (...request) => (await send(...request)).json();

export function wrongLogin(error) {
  throw error.status === 401 ? new Refusal('The user name or password is wrong', 401) : error;
}
