package server

import (
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

// Exposure tries the rules in force on a name such as a phone would make up.
func (s *Server) Exposure() admin.Exposure {
	rules := s.access.Snapshot()
	e := admin.Exposure{
		BaseURL:        s.config.BaseURL.String(),
		HasAccounts:    s.config.HasAccounts(),
		PrivateReading: s.config.Private.Public != config.ReachAll,
		Default:        rules.Default(),
	}
	for _, pattern := range s.config.UnifiedPush.Topics {
		name := topic.Name(strings.ReplaceAll(string(pattern), "*", "q7Zk2Xv9Jw4R"))
		mayRead := func(u *acl.User) bool { return rules.Decide(u.Name, name).Permission.Allows(acl.Read) }
		e.Rules = append(e.Rules, admin.EndpointAccess{
			Pattern:   pattern,
			Anonymous: rules.Decide(acl.Everyone, name).Permission,
			HasReader: slices.ContainsFunc(rules.Users(), mayRead),
		})
	}
	return e
}

// StartProbe hands out a probe, which lasts until EndProbe or for a minute.
func (s *Server) StartProbe() (admin.Probe, error) { return s.probes.Start() }

// EndProbe forgets a probe, and says what arrived for it.
func (s *Server) EndProbe(secret admin.Probe) admin.Sightings { return s.probes.End(secret) }
