package ntfy

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// A UserID is how ntfy's databases refer to a user.
type UserID string

// lastCaselessSchema is the last that a release before 2.24 wrote.
const lastCaselessSchema = 7

// Accounts are the content of an auth database, which a server holds in memory anyway.
type Accounts struct {
	Tiers   map[string]*acl.Tier // by ntfy's ID
	Users   map[UserID]*acl.User // with acl.Everyone
	Skipped map[string]int64     // counts by what and why

	Caseless bool // ntfy may have matched the rules regardless of case

	now   time.Time
	rules []rule
}

// A rule is a row of user_access. A reservation is two of them, both with an owner.
type rule struct {
	acl.Rule
	user, owner *acl.User
}

// Accounts reads an auth database.
func (d *Database) Accounts(now time.Time) (*Accounts, error) {
	a := &Accounts{
		Tiers: make(map[string]*acl.Tier), Users: make(map[UserID]*acl.User), Skipped: make(map[string]int64),
		Caseless: d.version <= lastCaselessSchema, now: now,
	}
	err := cmp.Or(
		d.each("tier", a.addTier),
		d.each("user", a.addUser),
		d.each("user_access", a.ofUser(a.addRule)),
		d.each("user_token", a.ofUser(a.addToken)),
		d.each("user_email", a.ofUser(addEmail)),
		d.each("user_phone", func(row) { a.Skipped["phone numbers, since tacet makes no calls"]++ }),
	)
	a.assignRules()
	return a, err
}

func (a *Accounts) addTier(r row) {
	seconds := func(column string) time.Duration { return time.Duration(r.number(column)) * time.Second }
	a.Tiers[r.text("id")] = &acl.Tier{Code: r.text("code"), Name: r.text("name"), Quota: acl.Quota{
		Messages: int(r.number("messages_limit")), MessageExpiry: seconds("messages_expiry_duration"),
		Emails: int(r.number("emails_limit")), Calls: int(r.number("calls_limit")), Reservations: int(r.number("reservations_limit")),
		Attachments: acl.AttachmentQuota{
			FileSize: r.number("attachment_file_size_limit"), TotalSize: r.number("attachment_total_size_limit"),
			Bandwidth: r.number("attachment_bandwidth_limit"), Expiry: seconds("attachment_expiry_duration"),
		},
	}}
}

func (a *Accounts) addUser(r row) {
	id, name := UserID(r.text("id")), r.text("user")
	role, err := acl.ParseRole(r.text("role"))
	switch {
	case name == acl.Everyone:
		a.Users[id] = &acl.User{Name: name, Role: acl.RoleAnonymous}
		return
	case r.text("deleted") != "":
		a.Skipped["users who were deleted, with all that was theirs"]++
		return
	case err != nil || acl.CheckUserName(name) != nil:
		a.Skipped[`users with a name or role that tacet refuses, such as "everyone"`]++
		return
	}
	user := &acl.User{
		Name: name, Role: role, Hash: acl.PasswordHash(r.text("pass")), Declared: r.flag("provisioned"), Tier: a.Tiers[r.text("tier_id")],
	}
	user.SyncTopic, _ = topic.Parse(r.text("sync_topic")) // the server draws one for a user who has none
	if json.Unmarshal([]byte(cmp.Or(r.text("prefs"), "{}")), &user.Settings) != nil {
		user.Settings = acl.Settings{}
		a.Skipped["users' settings that are malformed"]++
	}
	if r.text("stripe_subscription_id") != "" {
		a.Skipped["Stripe subscriptions, since tacet takes no payments; the users keep their tiers"]++
	}
	a.Users[id] = user
}

// ofUser passes over the rows of users who were left out.
func (a *Accounts) ofUser(add func(*acl.User, row)) func(row) {
	return func(r row) {
		if user := a.Users[UserID(r.text("user_id"))]; user != nil {
			add(user, r)
		}
	}
}

var fromLike = strings.NewReplacer(`\_`, "_", "%", "*")

func (a *Accounts) addRule(user *acl.User, r row) {
	ownerID := UserID(r.text("owner_user_id"))
	if ownerID != "" && a.Users[ownerID] == nil {
		return
	}
	pattern, err := topic.ParsePattern(fromLike.Replace(r.text("topic")))
	if err != nil {
		a.Skipped["rules whose patterns are malformed"]++
		return
	}
	permission := acl.Deny
	if r.flag("read") {
		permission |= acl.Read
	}
	if r.flag("write") {
		permission |= acl.Write
	}
	a.rules = append(a.rules, rule{acl.Rule{Pattern: pattern, Permission: permission, Declared: r.flag("provisioned")}, user, a.Users[ownerID]})
}

// assignRules joins the halves of reservations. "ntfy access" can have replaced
// either half with a plain rule, and access must come out the same.
func (a *Accounts) assignRules() {
	forEveryone := make(map[topic.Pattern]acl.Permission)
	for _, r := range a.rules {
		if r.user.Name == acl.Everyone {
			forEveryone[r.Pattern] = r.Permission
		}
	}
	for _, r := range a.rules {
		if r.reserves() {
			r.user.Reservations = append(r.user.Reservations, acl.Reservation{Topic: topic.Name(r.Pattern), Everyone: forEveryone[r.Pattern]})
		}
	}
	for _, r := range a.rules {
		if r.owner == nil || !r.owner.Reserved(topic.Name(r.Pattern)) {
			r.user.Rules = append(r.user.Rules, r.Rule)
		}
	}
}

func (r rule) reserves() bool {
	return r.owner == r.user && r.Permission == acl.ReadWrite && !strings.Contains(string(r.Pattern), "*")
}

func (a *Accounts) addToken(user *acl.User, r row) {
	token, err := acl.ParseToken(r.text("token"))
	switch expires := r.time("expires"); {
	case err != nil:
		a.Skipped["tokens that are malformed"]++
	case !expires.IsZero() && !expires.After(a.now):
		a.Skipped["tokens that have expired"]++
	default:
		record := token.Record(r.text("label"), expires)
		record.Declared, record.LastAccess = r.flag("provisioned"), r.time("last_access")
		user.Tokens = append(user.Tokens, record)
	}
}

func addEmail(user *acl.User, r row) {
	at := len(user.Emails)
	if r.flag("is_primary") {
		at = 0
	}
	user.Emails = slices.Insert(user.Emails, at, r.text("email"))
}
