package template

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tacet-push/tacet/internal/must"
)

func decodeJSON(m *meter, s string) (value any, _ error) {
	m.spend(len(s), entrySize) // each {"":0} becomes a whole map
	err := json.Unmarshal([]byte(s), &value)
	return value, err
}

func encodingJSON(indent string, escapeHTML bool) any {
	return func(m *meter, value any) string {
		m.weigh(value)
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", indent)
		encoder.SetEscapeHTML(escapeHTML)
		if err := encoder.Encode(value); err != nil {
			panic(faultType)
		}
		return strings.TrimSuffix(text.String(), "\n")
	}
}

// decoding gives the error in place of the text, as ntfy does.
func decoding(decode func(string) ([]byte, error)) any {
	return func(s string) string {
		decoded, err := decode(s)
		if err != nil {
			return err.Error()
		}
		return string(decoded)
	}
}

func urlParse(m *meter, s string) dict {
	u := must.Get(url.Parse(s))
	return newDict(m, "scheme", u.Scheme, "userinfo", u.User.String(), "host", u.Host, "hostname", u.Hostname(),
		"path", u.Path, "query", u.RawQuery, "opaque", u.Opaque, "fragment", u.Fragment)
}

func urlJoin(m *meter, parts dict) string {
	m.weigh(parts)
	part := func(name string) string {
		text, isText := parts[name].(string)
		if !isText && parts[name] != nil {
			panic(faultType)
		}
		return text
	}
	u := url.URL{
		Scheme: part("scheme"), Host: part("host"), Path: part("path"),
		RawQuery: part("query"), Opaque: part("opaque"), Fragment: part("fragment"),
	}
	if user := part("userinfo"); user != "" {
		u.User = must.Get(url.Parse("//" + user + "@host")).User
	}
	return u.String()
}
