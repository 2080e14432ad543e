// A Marmot peer that shares no code with tacet: nostr-tools for Nostr, and
// OpenSSL for the tokens. It reads one job as JSON from standard input.
const crypto = require('crypto');
const { finalizeEvent, generateSecretKey, nip19, nip59, verifyEvent } = require('nostr-tools');
const { Relay, useWebSocketImplementation } = require('nostr-tools/relay');
useWebSocketImplementation(require('ws'));

const job = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const mip05 = { salt: 'mip05-v1', info: 'mip05-token-encryption' };
const dialects = {
  'mip05-280': { ...mip05, size: 220, tags: [] },
  'mip05-1084': { ...mip05, size: 1024, tags: [['v', 'mip05-v1'], ['encoding', 'base64']] },
  'marmot-push-v1': { salt: 'marmot-push-token-v1', info: 'marmot-push-token-encryption', size: 1024, tags: [['v', 'marmot-push-v1']] },
};

function tokenKey({ salt, info }, ecdh, peer) {
  return Buffer.from(crypto.hkdfSync('sha256', ecdh.computeSecret('02' + peer, 'hex'), salt, info, 32));
}

function seal(dialect, server, { platform, token }) {
  const [ecdh, nonce, text] = [crypto.createECDH('secp256k1'), crypto.randomBytes(12), crypto.randomBytes(dialect.size)];
  const once = ecdh.generateKeys(null, 'compressed').subarray(1);
  text[0] = platform;
  text.writeUInt16BE(text.write(token, 3, platform === 1 ? 'hex' : 'utf8'), 1);
  const cipher = crypto.createCipheriv('chacha20-poly1305', tokenKey(dialect, ecdh, server), nonce, { authTagLength: 16 });
  return Buffer.concat([once, nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
}

// Each trigger goes to each relay `times` times, with the same content under a
// new seal. Each seal is also replayed in a second gift wrap.
async function send() {
  const server = nip19.decode(job.npub).data;
  const relays = await Promise.all(job.relays.map(url => Relay.connect(url)));
  const publish = (relay, wrap) => relay.publish(wrap).catch(async () => {
    await relay.auth(async proof => finalizeEvent(proof, generateSecretKey()));
    await relay.publish(wrap);
  });
  for (const { dialect: name, recipients, decoy, times } of job.triggers) {
    const dialect = dialects[name];
    const damaged = seal(dialect, server, decoy);
    damaged[100] ^= 1;
    const stranger = crypto.createECDH('secp256k1').generateKeys('hex', 'compressed').slice(2);
    const content = Buffer.concat([
      crypto.randomBytes(damaged.length), Buffer.alloc(damaged.length, 255), damaged,
      seal(dialect, stranger, decoy), seal(dialect, server, { ...decoy, platform: 3 }),
      ...recipients.map(device => seal(dialect, server, device)),
    ]).toString('base64');
    for (let i = 0; i < times; i++) {
      const author = generateSecretKey();
      const sealed = nip59.createSeal(nip59.createRumor({ kind: 446, tags: dialect.tags, content }, author), author, server);
      for (const wrap of [nip59.createWrap(sealed, server), nip59.createWrap(sealed, server)]) {
        await Promise.all(relays.map(relay => publish(relay, wrap)));
      }
    }
  }
  process.exit();
}

// open prints the devices in a gift wrap of marmot-push-v1.
function open() {
  const [secret, ecdh] = [Buffer.from(job.secret, 'hex'), crypto.createECDH('secp256k1')];
  ecdh.setPrivateKey(secret);
  const rumor = nip59.unwrapEvent(job.wrap, secret);
  console.log(verifyEvent(job.wrap), rumor.kind, JSON.stringify(rumor.tags));
  for (let rest = Buffer.from(rumor.content, 'base64'); rest.length > 0; rest = rest.subarray(1084)) {
    try {
      const key = tokenKey(dialects['marmot-push-v1'], ecdh, rest.toString('hex', 0, 32));
      const cipher = crypto.createDecipheriv('chacha20-poly1305', key, rest.subarray(32, 44), { authTagLength: 16 });
      const text = Buffer.concat([cipher.setAuthTag(rest.subarray(1068, 1084)).update(rest.subarray(44, 1068)), cipher.final()]);
      console.log(text[0], text.toString('utf8', 3, 3 + text.readUInt16BE(1)));
    } catch {} // padding
  }
}

job.wrap ? open() : send();
