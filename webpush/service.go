package webpush

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/tacet-push/tacet/internal/origin"
)

const maxEndpoint = 2048

// A Service is a push service that may be called: one HTTPS origin, or all those
// below a domain.
type Service struct {
	origin     origin.Origin
	subdomains bool
}

var hostText = regexp.MustCompile(`^([-_a-z0-9]+(\.[-_a-z0-9]+)*|\[[0-9a-f:.]+\])$`)

// ParseService reads a host with an optional port. "*." in front stands for any subdomain.
func ParseService(text string) (Service, error) {
	host, subdomains := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(text), "https://"), "*.")
	o, err := origin.Parse("https://" + host)
	if err != nil || !hostText.MatchString(o.Host()) {
		return Service{}, errors.New("write a host that speaks HTTPS, like push.example.org, push.example.org:8443 or *.example.org")
	}
	return Service{o, subdomains}, nil
}

// Covers reports whether an origin belongs to the service.
func (s Service) Covers(o origin.Origin) bool {
	if s.subdomains {
		return o.Secure() && o.Port() == s.origin.Port() && strings.HasSuffix(o.Host(), "."+s.origin.Host())
	}
	return o == s.origin
}

func (s Service) String() string {
	host := strings.TrimPrefix(s.origin.String(), "https://")
	if s.subdomains {
		return "*." + host
	}
	return host
}

// OriginOf returns where a request to an endpoint would go. It is zero, which no
// service covers, unless the endpoint is a plain URL.
func OriginOf(endpoint string) origin.Origin {
	u, err := url.Parse(endpoint)
	if err != nil || u.User != nil || len(endpoint) > maxEndpoint {
		return origin.Origin{}
	}
	if o, err := origin.Of(u); err == nil && hostText.MatchString(o.Host()) {
		return o
	}
	return origin.Origin{}
}
