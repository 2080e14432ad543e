package server

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/server/internal/invite"
)

// inviteAnn returns the body with which the link's page would ask.
func (f *fixture) inviteAnn() string {
	f.t.Helper()
	link, err := invite.Create(f.access, must.Get(invite.NewOrder(f.server.config, "ann", nil)))
	must.Succeed(f.t, err)
	if left := time.Until(link.Expires).Round(time.Minute); left != 72*time.Hour {
		f.t.Errorf("the link lasts %s", left)
	}
	return fmt.Sprintf(`{"device":"ann","secret":%q}`, link.URL[strings.LastIndex(link.URL, "/")+1:])
}

// accept returns the device's client and its own topic.
func (f *fixture) accept(claim string) (client, string) {
	f.t.Helper()
	var login struct{ Token, Topic string }
	must.Succeed(f.t, json.Unmarshal([]byte(f.post("/v1/invite/accept", claim).expect(200).body), &login))
	return f.bearing(login.Token), login.Topic
}

func TestAnInvitationIsSpentOnce(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	claim := f.inviteAnn()
	f.post("/v1/invite/status", claim).expect(200)
	for _, wrong := range []string{`{}`, `{"device":"ann"}`, `{"device":"root"}`, strings.Replace(claim, "ann", "nobody", 1)} {
		f.post("/v1/invite/accept", wrong).expect(40490)
	}
	codes := make(chan int)
	for range 4 {
		go func() { codes <- f.post("/v1/invite/accept", claim).code() }()
	}
	equal(t, "the sum of the codes", <-codes+<-codes+<-codes+<-codes, 200+3*40992)
	equal(t, "unused invitations", len(invite.List(f.access)), 0)
}

func TestAnInvitationEnds(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	ann, own := f.accept(f.inviteAnn())
	replaced, withdrawn := f.inviteAnn(), f.inviteAnn()
	f.post("/v1/invite/accept", replaced).expect(40490)
	must.Succeed(t, invite.Withdraw(f.access, "ann"))
	f.post("/v1/invite/accept", withdrawn).expect(40490)
	expired := f.inviteAnn()
	must.Succeed(t, f.access.ChangeDevice(acl.DeviceOrder{Name: "ann"}, func(u *acl.User) error {
		u.Device.Invitation.Expires = time.Now()
		return nil
	}))
	f.post("/v1/invite/accept", expired).expect(40490)
	ann.get("/" + own + "/auth").expect(200)

	successor, _ := f.accept(f.inviteAnn())
	ann.get("/" + own + "/auth").expect(40101)
	successor.get("/" + own + "/auth").expect(200)
	successor.post("/"+own, "its token only reads").expect(40301)
}

func TestOnlyTheWelcomesOwnIconIsAReceipt(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	claim := f.inviteAnn()
	ann, own := f.accept(claim)
	must.Succeed(t, f.access.SetRule("ann", "*", acl.Deny)) // which cannot take its own topic away
	var welcome struct{ Icon string }
	must.Succeed(t, json.Unmarshal([]byte(ann.subscribe("/"+own+"/json").line()), &welcome))
	for _, try := range []struct {
		path    string
		arrived bool
	}{{"/v1/invite/icon.png?device=ann", false}, {strings.TrimPrefix(welcome.Icon, baseURL), true}} {
		f.get(try.path).expect(200)
		equal(t, try.path, strings.Contains(f.post("/v1/invite/status", claim).body, `"arrived":true`), try.arrived)
	}
}

func TestADeviceIsServedWithoutItsForbiddenTopics(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	ann, _ := f.accept(f.inviteAnn())
	f.as("root").publish("secrets", "not for ann")
	phone := ann.subscribe("/secrets,docs,upA/json?since=all")
	f.as("root").publish("secrets", "nor this")
	f.push("upA", "hello")
	phone.expect("hello")
	ann.expectStored("secrets,upA", "all", "hello")

	ann.get("/secrets,upA/auth").expect(40301)
	ann.get("/secrets,others/json").expect(40301)
	f.as("alice").get("/secrets,upA/json").expect(40301)

	must.Succeed(t, f.access.SetRule("ann", "secrets", acl.Read))
	phone.expectDrop()
	ann.expectStored("secrets,upA", "all", "not for ann", "nor this", "hello")
}
