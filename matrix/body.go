package matrix

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// validJSON passes a homeserver's body at once, and mends or explains one that was saved by hand.
func validJSON(body []byte) ([]byte, error) {
	// gjson's check is quicker, but does not bound the depth. A short body does that itself.
	const short = 2 << 10
	if len(body) < short && gjson.ValidBytes(body) || json.Valid(body) {
		return body, nil
	}
	var mended json.RawMessage
	err := lenient.JSON(body, &mended)
	return mended, err
}

// pick finds an object's values under a few keys in one pass, and refuses one of
// those that is repeated. Other keys may repeat: an event's content is its
// sender's, who must not be able to stall a pusher.
func pick(body []byte, object gjson.Result, keys ...string) (values [4]gjson.Result, err error) {
	object.ForEach(func(key, value gjson.Result) bool {
		if i := slices.Index(keys, key.Str); i >= 0 {
			if values[i].Exists() {
				err = fmt.Errorf("line %d: %s is given twice; keep one of the two", lenient.Line(body, key.Index), key.Str)
			}
			values[i] = value
		}
		return err == nil
	})
	return values, err
}
