// A relay on @nostr-relay/core: relay.js PORT [guarded [CERT KEY]]. It ignores "limit",
// so a subscriber gets the whole backlog. A guarded one demands a login for everything.
const { NostrRelay } = require('@nostr-relay/core');
const { EventRepository } = require('@nostr-relay/common');
const { Validator } = require('@nostr-relay/validator');
const { matchFilter } = require('nostr-tools/filter');
const { readFileSync } = require('fs');
const { WebSocketServer } = require('ws');

const [port, guarded, cert, key] = process.argv.slice(2);

class Memory extends EventRepository {
  events = [];
  isSearchSupported() { return false; }
  find(filter) { return this.events.filter(event => matchFilter(filter, event)); }
  upsert(event) {
    if (event.kind === 10050) console.log('inbox', event.pubkey, event.tags.join(' '));
    this.events.push(event);
    return { isDuplicate: false };
  }
}

const relay = new NostrRelay(new Memory(), { hostname: guarded && '127.0.0.1', filterResultCacheTtl: 0 });
relay.register({
  async handleMessage(context, [verb, subject], next) {
    if (!guarded || context.pubkey || verb === 'AUTH' || verb === 'CLOSE') return next();
    const reason = 'auth-required: log in first';
    context.sendMessage(verb === 'REQ' ? ['CLOSED', subject, reason] : ['OK', subject.id, false, reason]);
  },
});

const validator = new Validator();
const server = cert ? require('https').createServer({ cert: readFileSync(cert), key: readFileSync(key) }) : require('http').createServer();
server.listen(Number(port), '127.0.0.1', () => console.log('ready'));
new WebSocketServer({ server }).on('connection', socket => {
  relay.handleConnection(socket);
  socket.on('message', async data => relay.handleMessage(socket, await validator.validateIncomingMessage(data)));
  socket.on('close', () => relay.handleDisconnect(socket));
  socket.on('error', () => {});
});
