package server

import (
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// withhold returns the reader's list without the topics that a logged-in device may not read,
// and keeps those in rd.withheld. A phone reads all its topics on one connection, so a refusal
// for one would stop every push. A list with nothing permitted stays whole, to be refused.
func (rd *reader) withhold() string {
	owner := rd.server.access.Snapshot().User(rd.caller.Owner())
	if !rd.caller.LoggedIn() || owner == nil || owner.Device == nil || strings.Count(rd.list, ",") >= maxTopicsPerRead {
		return rd.list
	}
	var served []string
	var withheld []topic.Name
	for text := range strings.SplitSeq(rd.list, ",") {
		if name := topic.Name(text); rd.mayRead(name) {
			served = append(served, text)
		} else if !slices.Contains(withheld, name) {
			withheld = append(withheld, name)
		}
	}
	if len(served) == 0 || len(withheld) == 0 {
		return rd.list
	}
	rd.withheld = withheld
	for _, name := range withheld {
		rd.server.tracer.Note(name, trace.Refused, "a read by "+owner.Name+", which may not read this topic and is served its others")
	}
	return strings.Join(served, ",")
}

func (rd *reader) mayRead(name topic.Name) bool {
	return !api.Disallowed(rd.server.config, name) && rd.server.access.Snapshot().Allows(rd.caller, acl.Read, name)
}
