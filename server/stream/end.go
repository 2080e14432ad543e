package stream

// An End is why a stream ended.
type End string

// The reasons for an End.
const (
	EndClient   End = "client"
	EndSlow     End = "slow_reader"
	EndSilent   End = "no_pong"
	EndProtocol End = "protocol"
	EndRevoked  End = "revoked"
	EndStore    End = "store"
	EndShutdown End = "shutdown"
)
