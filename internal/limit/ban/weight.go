package ban

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A Weight is what a refusal counts towards a ban, if its five-digit code begins
// with Prefix. The longest prefix decides.
type Weight struct {
	Prefix string
	Count  float64
}

var weightText = regexp.MustCompile(`^(\d{3}|\d{5}|\d{0,5}\*)\s*:\s*(\d{1,9}(?:\.\d*)?|\.\d+)$`)

// ParseWeight reads an item of ban-weights, such as 42909:10, 403:0.5 or 4*:0.
func ParseWeight(item string) (Weight, error) {
	parts := weightText.FindStringSubmatch(item)
	if parts == nil {
		return Weight{}, errors.New("expected a code, a colon and a weight, like 42909:10, 403:0.5 or 429*:0")
	}
	count, err := strconv.ParseFloat(parts[2], 64)
	return Weight{Prefix: strings.TrimSuffix(parts[1], "*"), Count: count}, err
}
