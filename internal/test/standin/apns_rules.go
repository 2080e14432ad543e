package standin

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"
)

const maxAPNsPayload = 4096

// apnsHeaderRules apply to headers that are present.
var apnsHeaderRules = []struct {
	name   string
	valid  func(string) bool
	reason string
}{
	{"apns-push-type", regexp.MustCompile(`^(alert|background)$`).MatchString, "InvalidPushType"},
	{"apns-priority", regexp.MustCompile(`^(10|5|1)$`).MatchString, "BadPriority"},
	// Ten digits hold any date in seconds, but none in milliseconds.
	{"apns-expiration", regexp.MustCompile(`^\d{1,10}$`).MatchString, "BadExpirationDate"},
	{"apns-collapse-id", func(id string) bool { return len(id) <= 64 }, "BadCollapseId"},
	{"apns-id", regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString, "BadMessageId"},
}

func (a *APNs) checkHeaders(header http.Header) *Reply {
	for name, values := range header {
		if len(values) > 1 && (name == "Authorization" || strings.HasPrefix(name, "Apns-")) {
			return refuse(http.StatusBadRequest, "DuplicateHeaders")
		}
	}
	switch topic := header.Get("apns-topic"); {
	case topic == "":
		return refuse(http.StatusBadRequest, "MissingTopic")
	case strings.ContainsAny(topic, " /,"):
		return refuse(http.StatusBadRequest, "BadTopic")
	case topic != a.Topic:
		return refuse(http.StatusBadRequest, "DeviceTokenNotForTopic")
	case header.Get("apns-push-type") == "":
		return refuse(http.StatusBadRequest, "InvalidPushType")
	}
	return checkHeaderValues(header)
}

func checkHeaderValues(header http.Header) *Reply {
	for _, rule := range apnsHeaderRules {
		if values := header.Values(rule.name); len(values) > 0 && !rule.valid(values[0]) {
			return refuse(http.StatusBadRequest, rule.reason)
		}
	}
	if header.Get("apns-push-type") == "background" && header.Get("apns-priority") != "5" {
		return refuse(http.StatusBadRequest, "BadPriority")
	}
	return nil
}

func checkPayload(header http.Header, payload []byte) *Reply {
	if len(payload) > maxAPNsPayload {
		return refuse(http.StatusRequestEntityTooLarge, "PayloadTooLarge")
	}
	fields, ok := parseObject(payload)
	if !ok {
		return refuse(http.StatusBadRequest, "PayloadEmpty") // Apple names no reason for bad JSON
	}
	if !fitsPushType(header.Get("apns-push-type"), fields) {
		return refuse(http.StatusBadRequest, "InvalidPushType")
	}
	return nil
}

func fitsPushType(pushType string, payload object) bool {
	aps, _ := payload["aps"].(object)
	noticeable := aps["alert"] != nil || aps["sound"] != nil || aps["badge"] != nil
	if pushType == "background" {
		return !noticeable && aps["content-available"] == 1.0
	}
	return noticeable
}

func parseObject(text []byte) (fields object, ok bool) {
	ok = utf8.Valid(text) && json.Unmarshal(text, &fields) == nil && fields != nil
	return fields, ok
}
