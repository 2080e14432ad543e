package matrix

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/internal/typed"
)

// validJSON passes a homeserver's body at once, and mends or explains one that was saved by hand.
func validJSON(body []byte) ([]byte, error) {
	if json.Valid(body) { // unlike gjson's check, it bounds the depth
		return body, nil
	}
	var mended json.RawMessage
	err := typed.JSON(body, &mended)
	return mended, err
}

// saysOnce refuses an object that repeats one of a few keys. Other keys may repeat:
// an event's content is its sender's, who must not be able to stall a pusher.
func saysOnce(body []byte, object gjson.Result, keys ...string) (err error) {
	var seen uint
	object.ForEach(func(key, _ gjson.Result) bool {
		if i := slices.Index(keys, key.Str); i >= 0 {
			if seen&(1<<i) != 0 {
				err = fmt.Errorf("line %d: %s is given twice; keep one of the two", typed.Line(body, key.Index), key.Str)
			}
			seen |= 1 << i
		}
		return err == nil
	})
	return err
}
