package e2e

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// Both scripts load their modules from beside the web-push command, whose path
// is their argument, and read one JSON object from standard input.
const (
	scriptPrelude = `
const fs = require('fs');
const load = require('module').createRequire(fs.realpathSync(process.argv[2]));
const input = JSON.parse(fs.readFileSync(0, 'utf8'));
`
	sendScript = scriptPrelude + `
const webpush = load('web-push');
const { subscription, message } = input;
const vapidDetails = { subject: 'mailto:admin@example.org', ...(message.keys ?? webpush.generateVAPIDKeys()) };
webpush.sendNotification(subscription, message.text, { vapidDetails, TTL: message.ttl, topic: message.topic, contentEncoding: message.coding })
  .catch(error => { if (!error.statusCode) throw error; return error; })
  .then(({ statusCode, headers }) =>
    console.log(JSON.stringify({ status: statusCode, location: headers.location, ttl: headers.ttl })));
`
	decryptScript = scriptPrelude + `
const privateKey = require('crypto').createECDH('prime256v1');
privateKey.setPrivateKey(input.privateKey, 'base64');
const parameters = { version: 'aes128gcm', privateKey, authSecret: input.subscription.keys.auth };
process.stdout.write(load('http_ece').decrypt(Buffer.from(input.ciphertext, 'base64'), parameters));
`
)

// A webPushApp is both ends of one subscription: an application server that
// sends with the npm library web-push, and the app on the phone that decrypts.
type webPushApp struct {
	*sandbox
	node, library string
	subscription  webPushSubscription
	key           *ecdh.PrivateKey
}

type webPushSubscription struct {
	Endpoint string `json:"endpoint"`
	Keys     struct {
		P256DH string `json:"p256dh"`
		Auth   string `json:"auth"`
	} `json:"keys"`
}

type webPushMessage struct {
	Text   string    `json:"text"`
	TTL    int       `json:"ttl"`
	Topic  string    `json:"topic,omitempty"`
	Coding string    `json:"coding,omitempty"`
	Keys   vapidKeys `json:"keys,omitzero"` // new ones if unset
}

type vapidKeys struct {
	Public  string `json:"publicKey"`
	Private string `json:"privateKey"`
}

type webPushAnswer struct {
	Status   int    `json:"status"`
	Location string `json:"location"`
	TTL      string `json:"ttl"`
}

type scriptInput struct {
	Subscription webPushSubscription `json:"subscription"`
	Message      webPushMessage      `json:"message,omitzero"`
	PrivateKey   []byte              `json:"privateKey,omitempty"`
	Ciphertext   []byte              `json:"ciphertext,omitempty"`
}

// newWebPushApp returns an app with new keys and no endpoint yet.
func newWebPushApp(t *testing.T) *webPushApp {
	t.Helper()
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	must.Succeed(t, err)
	app := &webPushApp{sandbox: newSandbox(t), node: systemProgram(t, "node"), library: peerProgram(t, "web-push"), key: key}
	app.subscription.Keys.P256DH = base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes())
	app.subscription.Keys.Auth = base64.RawURLEncoding.EncodeToString([]byte(rand.Text()[:16]))
	return app
}

// register gives the app an endpoint. The library speaks only HTTPS.
func (app *webPushApp) register(in *installation, topic string) {
	app.subscription.Endpoint = in.endpoint(topic)
	app.setenv("NODE_EXTRA_CA_CERTS=" + in.certificate.CA)
}

// send encrypts a message, signs the request with VAPID and posts it.
func (app *webPushApp) send(message webPushMessage) webPushAnswer {
	app.t.Helper()
	output := app.runScript("send.js", sendScript, scriptInput{Subscription: app.subscription, Message: message})
	var answer webPushAnswer
	must.Succeed(app.t, json.Unmarshal([]byte(output), &answer))
	return answer
}

func (app *webPushApp) decrypt(push event) string {
	app.t.Helper()
	input := scriptInput{Subscription: app.subscription, PrivateKey: app.key.Bytes(), Ciphertext: push.payload(app.t)}
	return app.runScript("decrypt.js", decryptScript, input)
}

func (app *webPushApp) runScript(name, script string, input scriptInput) string {
	app.t.Helper()
	encoded, err := json.Marshal(input)
	must.Succeed(app.t, err)
	cmd := app.command(app.node, app.write(name, []byte(script)), app.library)
	cmd.Stdin = bytes.NewReader(encoded)
	return outputOf(app.t, cmd)
}
