package e2e

import (
	"time"
)

// patience bounds every wait. Only a failing test uses it up, so it is generous
// enough for the race detector on a busy machine.
const patience = 30 * time.Second
