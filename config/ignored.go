package config

// Why a key of ntfy's does nothing here. Each continues the key's name.
const (
	noBatching    = "is not needed: writes are grouped by themselves, and always stored before the answer"
	noQueries     = "is not needed: tacet tunes its own databases"
	noAccessCache = "is not needed: rules are always held in memory"
	noSubscriber  = "is not needed: endpoints have limits of their own"
	noExperiments = "is not needed: tacet has none of ntfy's experiments"
	noPayments    = "is not offered: tacet takes no payments"
	noCalls       = "is not offered: tacet makes no phone calls"
	noLegalPages  = "is not offered: tacet serves no legal pages"
	noReplicas    = "is not offered: every node reads from the primary"
)

// ignoredKeys are the rest of ntfy's keys, accepted so that its files still load.
var ignoredKeys = append([]key{
	ignoredKey("cache-batch-size", noBatching),
	ignoredKey("cache-batch-timeout", noBatching),
	ignoredKey("cache-startup-queries", noQueries),
	ignoredKey("auth-startup-queries", noQueries),
	ignoredKey("web-push-startup-queries", noQueries),
	ignoredToggle("auth-access-cache", noAccessCache),
	ignoredToggle("visitor-subscriber-rate-limiting", noSubscriber),

	ignoredKey("stripe-secret-key", noPayments),
	ignoredKey("stripe-webhook-key", noPayments),
	ignoredKey("billing-contact", noPayments),
	ignoredKey("twilio-account", noCalls),
	ignoredKey("twilio-auth-token", noCalls),
	ignoredKey("twilio-phone-number", noCalls),
	ignoredKey("twilio-verify-service", noCalls),
	ignoredKey("twilio-call-format", noCalls),
	ignoredKey("legal-name", noLegalPages),
	ignoredKey("legal-email", noLegalPages),
	ignoredKey("legal-notice-url", noLegalPages),
	ignoredKey("privacy-policy-url", noLegalPages),

	ignoredKey("database-replica-urls", noReplicas),
}, experiments(
	"cluster-node-id", "cluster-listen", "cluster-advertise-url", "cluster-secret", "cluster-role",
	"cluster-batch-linger", "cluster-drain-delay", "cluster-drain-duration", "listen-admin-unix", "firebase-limit",
)...)

// experiments gives each key its name in ntfy today, and the one that it has once it is final.
func experiments(names ...string) (keys []key) {
	for _, name := range names {
		keys = append(keys, ignoredKey("experimental-"+name, noExperiments), ignoredKey(name, noExperiments))
	}
	return keys
}

// clientKeys belong in client.yml. Guides put them in server.yml, where ntfy passes over them.
var clientKeys = []string{"default-host", "default-user", "default-password", "default-token", "default-command", "subscribe"}

func ignoredKey(name, why string) key {
	return key{name: name, meaning: why, binding: ignored(why)}
}

func ignoredToggle(name, why string) key {
	return key{name: name, meaning: why, binding: whenOn(func(v value) { v.warn(why) })}
}
