package marmot

// A triggerResult is what became of an event from a Marmot relay.
type triggerResult string

const (
	triggerAccepted triggerResult = "accepted"
	triggerRepeated triggerResult = "repeated"
	triggerStale    triggerResult = "stale"
	triggerLimited  triggerResult = "limited"
	triggerInvalid  triggerResult = "invalid"
	triggerUnwanted triggerResult = "unwanted" // not what was subscribed to, or of a dialect that is off
)

// A chunkResult is what became of one chunk of a trigger.
type chunkResult string

const (
	chunkQueued  chunkResult = "queued"
	chunkSkipped chunkResult = "skipped" // padding, damage, or a device that was named already
	chunkRefused chunkResult = "refused" // a token that is dead, malformed or for a provider with no key
)
