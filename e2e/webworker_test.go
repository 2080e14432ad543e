package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/tacet-push/tacet/internal/must"
)

// standInForPushService replaces the one part that needs a browser's vendor: the
// page is given this subscription.
func (b tab) standInForPushService(origin string, subscription webPushSubscription) {
	b.t.Helper()
	described, _ := json.Marshal(subscription)
	b.prepare(`if (window.PushManager) {
		PushManager.prototype.getSubscription = async () => sessionStorage.subscribed && {
			options: {applicationServerKey: Uint8Array.from(sessionStorage.subscribed.split(',')).buffer},
			toJSON: () => (` + string(described) + `),
			unsubscribe: async () => delete sessionStorage.subscribed,
		};
		PushManager.prototype.subscribe = function ({applicationServerKey}) {
			sessionStorage.subscribed = applicationServerKey.join();
			return this.getSubscription();
		};
	}`)
	_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: origin,
	})
	must.Succeed(b.t, err)
}

// A webWorker is the inbox's real service worker. Its tab evaluates expressions inside it.
type webWorker struct {
	tab
	page         tab
	origin       string
	registration serviceworker.RegistrationID
}

func (b tab) serviceWorker(origin string) webWorker {
	b.t.Helper()
	b.expect(`fetch('/static/shared/icon.svg').then(() => navigator.serviceWorker.controller.state)`, "activated") // which wakes it
	targets, err := chromedp.Targets(b.ctx)
	must.Succeed(b.t, err)
	i := slices.IndexFunc(targets, func(t *target.Info) bool { return t.Type == "service_worker" && strings.HasPrefix(t.URL, origin+"/") })
	if i < 0 {
		b.t.Fatal("no service worker is running")
	}
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithTargetID(targets[i].TargetID), chromedp.WithDetachOnCancel())
	b.t.Cleanup(cancel)
	must.Succeed(b.t, chromedp.Do(ctx))
	return webWorker{tab{t: b.t, ctx: ctx}, b, origin, b.findRegistration(origin)}
}

// findRegistration works once for a tab, which is told of the existing ones only when it first asks.
func (b tab) findRegistration(origin string) serviceworker.RegistrationID {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	updates := chromedp.Events(ctx, serviceworker.WorkerRegistrationUpdated)
	devTools(b, serviceworker.Enable, cdp.Empty{})
	for update, err := range updates {
		must.Succeed(b.t, err)
		for _, r := range update.Registrations {
			if r.ScopeURL == origin+"/" {
				return r.RegistrationID
			}
		}
	}
	b.t.Fatal("no service worker is registered")
	return ""
}

// deliver returns once the push is shown. Chromium forgets a notification if it is asked for the list meanwhile.
func (w webWorker) deliver(text string) {
	w.t.Helper()
	w.expect(`(registration.showNotification = async function (...args) {
		await ServiceWorkerRegistration.prototype.showNotification.apply(this, args);
		self.shown = true;
	}, self.shown = false)`, "false")
	devTools(w.page, serviceworker.DeliverPushMessage, serviceworker.DeliverPushMessageParams{Origin: w.origin, RegistrationID: w.registration, Data: text})
	w.expect(`self.shown`, "true")
}

// clickNotification clicks the one that is shown. DevTools cannot do that, so the event is made
// here. Only a real one may raise or open a window, so the worker's wish to is recorded in their place.
func (w webWorker) clickNotification(want string) {
	w.t.Helper()
	w.expect(`registration.getNotifications().then(([notification]) => new Promise(resolve => {
		WindowClient.prototype.focus = () => 'focus';
		clients.openWindow = url => 'open ' + url;
		dispatchEvent(Object.assign(new NotificationEvent('notificationclick', {notification}), {waitUntil: resolve}));
	}))`, want)
}
