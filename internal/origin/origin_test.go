package origin

import "testing"

func TestParse(t *testing.T) {
	for in, want := range map[string]string{
		"https://push.example.org":        "https://push.example.org",
		"HTTPS://Push.Example.ORG.:443//": "https://push.example.org",
		"http://push.example.org:443":     "http://push.example.org:443",
		"http://[0:0::1]:0080":            "http://[::1]",
		"push.example.org":                "",
		"ftp://push.example.org":          "",
		"https://":                        "",
		"https://push.example.org/ntfy":   "",
		"https://push.example.org?a":      "",
		"https://a:b@push.example.org":    "",
		"https://push.example.org:65536":  "",
	} {
		got, err := Parse(in)
		if got.String() != want || (err == nil) != (want != "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", in, got, err, want)
		}
	}
}
