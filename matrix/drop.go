package matrix

// A Drop is why a Matrix notification was not published.
type Drop string

// The reasons for a Drop.
const (
	DropForeignOrigin Drop = "foreign_origin"
	DropDeadKey       Drop = "dead_key"
	DropBadToken      Drop = "bad_token"
	DropForbidden     Drop = "forbidden"
	DropUnsigned      Drop = "unsigned"
	DropRepeat        Drop = "repeat"
	DropLimit         Drop = "limit"
	DropStore         Drop = "store"
)
