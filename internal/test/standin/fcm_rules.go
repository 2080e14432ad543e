package standin

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxDeviceMessage = 4096
	maxTopicMessage  = 2048
	maxTTL           = 28 * 24 * time.Hour
)

// A rule returns the path of the field at fault in a JSON value, or nothing.
type rule func(path string, value any) (fault string)

var (
	anyString = is(func(string) bool { return true })
	anyBool   = is(func(bool) bool { return true })
	nonEmpty  = is(func(s string) bool { return s != "" })
	ttlSyntax = regexp.MustCompile(`^\d+(\.\d{1,9})?s$`)

	sendRule = members(map[string]rule{
		"validate_only": anyBool,
		"message": members(map[string]rule{
			"token":        nonEmpty,
			"topic":        is(regexp.MustCompile(`^[a-zA-Z0-9_.~%-]+$`).MatchString),
			"condition":    nonEmpty,
			"data":         is(validData),
			"notification": members(map[string]rule{"title": anyString, "body": anyString, "image": anyString}),
			"android":      androidRule,
			"apns":         apnsRule,
		}),
	})
	androidRule = members(map[string]rule{
		"priority":                is(regexp.MustCompile(`^(normal|high|NORMAL|HIGH)$`).MatchString),
		"ttl":                     is(validTTL),
		"collapse_key":            anyString,
		"restricted_package_name": anyString,
		"direct_boot_ok":          anyBool,
		"data":                    is(validData),
		"notification": members(map[string]rule{
			"title": anyString, "body": anyString, "image": anyString, "icon": anyString, "color": anyString,
			"sound": anyString, "tag": anyString, "click_action": anyString, "channel_id": anyString,
			"title_loc_key": anyString, "body_loc_key": anyString,
		}),
	})
	apnsRule = members(map[string]rule{"headers": is(validAPNsHeaders), "payload": is(validAPNsPayload)})
)

// is makes a rule of a test for one JSON type.
func is[T any](valid func(T) bool) rule {
	return func(path string, value any) string {
		if typed, ok := value.(T); ok && valid(typed) {
			return ""
		}
		return path
	}
}

// members makes the rule for an object that may have these members and no others.
func members(known map[string]rule) rule {
	return func(path string, value any) string {
		fields, ok := value.(object)
		if !ok {
			return path
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			member := strings.TrimPrefix(path+"."+name, ".")
			if known[name] == nil {
				return member
			}
			if fault := known[name](member, fields[name]); fault != "" {
				return fault
			}
		}
		return ""
	}
}

func validData(data object) bool {
	for key, value := range data {
		_, isString := value.(string)
		if !isString || key == "from" || key == "gcm" || key == "message_type" || strings.HasPrefix(key, "google") {
			return false
		}
	}
	return true
}

func validTTL(text string) bool {
	ttl, err := time.ParseDuration(text)
	return ttlSyntax.MatchString(text) && err == nil && ttl <= maxTTL
}

func validAPNsHeaders(headers object) bool {
	header := http.Header{}
	for name, value := range headers {
		text, ok := value.(string)
		if !ok {
			return false
		}
		header.Set(name, text)
	}
	return checkHeaderValues(header) == nil
}

func validAPNsPayload(payload object) bool {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(payload) == nil && encoded.Len()-len("\n") <= maxAPNsPayload
}

type message struct {
	target   string
	toDevice bool
}

// parseMessage finds the target even of a faulty message, for the record.
func parseMessage(body []byte) (m message, fault string) {
	request, _ := parseObject(body)
	fields, _ := request["message"].(object)
	targets := 0
	for _, kind := range []string{"condition", "topic", "token"} {
		if target, ok := fields[kind].(string); ok {
			m = message{target: target, toDevice: kind == "token"}
			targets++
		}
	}
	if fault := sendRule("", request); fault != "" {
		return m, fault
	}
	if targets != 1 {
		return m, "message"
	}
	limit := maxTopicMessage
	if m.toDevice {
		limit = maxDeviceMessage
	}
	if contentSize(fields) > limit {
		return m, "message.data"
	}
	return m, ""
}

// contentSize adds up the keys and values that would reach an Android device.
func contentSize(fields object) int {
	android, _ := fields["android"].(object)
	size := 0
	for _, name := range []string{"data", "notification"} {
		content := object{}
		for _, source := range []object{fields, android} { // the latter overrides
			part, _ := source[name].(object)
			maps.Copy(content, part)
		}
		for key, value := range content {
			text, _ := value.(string)
			size += len(key) + len(text)
		}
	}
	return size
}
