// What the phone downloads. It is all made here, so the server never sees the tunnel's private key.

const random = () => crypto.getRandomValues(new Uint32Array(1))[0];

// restoreFile is a backup in the ntfy app's format. The app skips a subscription whose id it has.
export function restoreFile({ server, user, token, topic, shared = [] }) {
  const subscription = (name, displayName) => ({ id: 1 + random(), baseUrl: server, topic: name, instant: true, displayName });
  return new Blob([JSON.stringify({
    magic: 'ntfy2586',
    version: 1,
    settings: { defaultBaseUrl: server, connectionProtocol: 'ws' },
    users: [{ baseUrl: server, username: user, password: token }],
    subscriptions: [subscription(topic, 'Push test'), ...shared.map(name => subscription(name))],
  })], { type: 'application/json' });
}

// newKeyPair returns both halves as WireGuard writes them.
export async function newKeyPair() {
  const pair = await crypto.subtle.generateKey('X25519', true, ['deriveBits']);
  const { d, x } = await crypto.subtle.exportKey('jwk', pair.privateKey);
  const padded = text => `${text.replaceAll('-', '+').replaceAll('_', '/')}=`;
  return { privateKey: padded(d), publicKey: padded(x) };
}

// tunnelFile is a zip, since WireGuard names a tunnel after its file, and refuses a name like "push (1).conf".
export const tunnelFile = ({ profile, privateKey }) => zip('push.conf', profile.replace('PrivateKey = ', `PrivateKey = ${privateKey}`));

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >>> 1 ^ 0xedb88320 : crc >>> 1;
  }
  return ~crc;
}

// zip returns an archive of one file, not compressed.
function zip(fileName, text) {
  const [name, content] = [fileName, text].map(part => [...new TextEncoder().encode(part)]);
  const u16 = (...numbers) => numbers.flatMap(n => [n & 255, n >>> 8 & 255]);
  const u32 = (...numbers) => numbers.flatMap(n => u16(n, n >>> 16));
  const [version, firstOfJanuary1980] = [10, 0x21];
  // The flags, the method, the time and the length of the extra field are 0.
  const facts = [...u16(version, 0, 0, 0, firstOfJanuary1980), ...u32(crc32(content), content.length, content.length), ...u16(name.length, 0)];
  const entry = [...u32(0x04034b50), ...facts, ...name, ...content];
  const directory = [...u32(0x02014b50), ...u16(version), ...facts, ...u16(0, 0, 0), ...u32(0, 0), ...name];
  const end = [...u32(0x06054b50), ...u16(0, 0, 1, 1), ...u32(directory.length, entry.length), ...u16(0)];
  return new Blob([Uint8Array.from([...entry, ...directory, ...end])], { type: 'application/zip' });
}
