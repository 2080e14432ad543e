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

// idleKeys are the rest of ntfy's keys, accepted so that its files still load.
var idleKeys = []key{
	idle("cache-batch-size", noBatching),
	idle("cache-batch-timeout", noBatching),
	idle("cache-startup-queries", noQueries),
	idle("auth-startup-queries", noQueries),
	idle("web-push-startup-queries", noQueries),
	idleToggle("auth-access-cache", noAccessCache),
	idleToggle("visitor-subscriber-rate-limiting", noSubscriber),
	idle("experimental-cluster-node-id", noExperiments),
	idle("experimental-cluster-listen", noExperiments),
	idle("experimental-cluster-advertise-url", noExperiments),
	idle("experimental-cluster-secret", noExperiments),
	idle("experimental-cluster-role", noExperiments),
	idle("experimental-cluster-batch-linger", noExperiments),
	idle("experimental-cluster-drain-delay", noExperiments),
	idle("experimental-cluster-drain-duration", noExperiments),
	idle("experimental-listen-admin-unix", noExperiments),
	idle("experimental-firebase-limit", noExperiments),

	idle("stripe-secret-key", noPayments),
	idle("stripe-webhook-key", noPayments),
	idle("billing-contact", noPayments),
	idle("twilio-account", noCalls),
	idle("twilio-auth-token", noCalls),
	idle("twilio-phone-number", noCalls),
	idle("twilio-verify-service", noCalls),
	idle("twilio-call-format", noCalls),
	idle("legal-name", noLegalPages),
	idle("legal-email", noLegalPages),
	idle("legal-notice-url", noLegalPages),
	idle("privacy-policy-url", noLegalPages),

	idle("database-replica-urls", noReplicas),
}

func idle(name, why string) key {
	return key{name: name, meaning: why, binding: ignored(why)}
}

func idleToggle(name, why string) key {
	return key{name: name, meaning: why, binding: whenOn(func(v value) { v.warn(why) })}
}
