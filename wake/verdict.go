package wake

// A verdict is what the wake gateway made of a call. Its caller is never told.
type verdict string

const (
	verdictIssued     verdict = "issued"
	verdictRefused    verdict = "refused"
	verdictQueued     verdict = "queued"
	verdictWithdrawn  verdict = "withdrawn"
	verdictMalformed  verdict = "malformed"
	verdictInvalid    verdict = "invalid"
	verdictExpired    verdict = "expired"
	verdictRevoked    verdict = "revoked"
	verdictReplayed   verdict = "replayed"
	verdictOverQuota  verdict = "over_quota"
	verdictUnroutable verdict = "unroutable"
	verdictFailed     verdict = "failed"
)
