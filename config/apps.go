package config

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/origin"
)

// A PushApp is an app whose provider keys the operator holds. It has APNs, FCM or both.
type PushApp struct {
	ID          string
	APNs        APNs
	FCM         FCM
	Profile     Profile // unset leaves it to the protocol
	Title, Body string  // of the generic alert
	Window      time.Duration
	MatrixIDs   bool
}

// APNs is Apple's service, which is used if KeyFile is set.
type APNs struct {
	KeyFile, KeyID, TeamID, Topic string
	Sandbox                       bool
	URL                           origin.Origin
}

// FCM is Google's service, which is used if KeyFile is set.
type FCM struct {
	KeyFile string
	URL     origin.Origin
}

// A Profile is how a wake shows on the phone.
type Profile string

// The profiles.
const (
	ProfileBackground   Profile = "background"
	ProfileAlert        Profile = "alert"
	ProfileMutableAlert Profile = "mutable-alert"
)

const fcmURL = "https://fcm.googleapis.com"

func (a *PushApp) keys() []key {
	return []key{
		{"id", "", required, "The app's name here, and its app_id in Matrix", one(&a.ID, parseAppName)},
		{"apns", "", "", "Apple's key, with the fields below", record(a.APNs.keys())},
		{"fcm", "", "", "Google's key, with the fields below", record(a.FCM.keys())},
		{"profile", "", "", "background, alert or mutable-alert; unset means mutable-alert for Matrix, and background for Marmot", one(&a.Profile, parseProfile)},
		{"title", "", "New activity", "The title of every alert", one(&a.Title, parseAlertText)},
		{"body", "", "You have a new notification", "Its text", one(&a.Body, parseAlertText)},
		{"window", "", "5s", "Wakes for one device within this time become one, and one more at its end; 0 sends each", one(&a.Window, parseWakeWait)},
		{"matrix-ids", "", "false", "Show the provider Matrix room and event IDs, which the app needs for previews", toggle(&a.MatrixIDs)},
	}
}

func (a *APNs) keys() []key {
	return []key{
		{"key-file", "", required, "The .p8 file", one(&a.KeyFile, parseFilePath)},
		{"key-id", "", required, "The key's ID", one(&a.KeyID, parseAppleID)},
		{"team-id", "", required, "The ID of the developer's team", one(&a.TeamID, parseAppleID)},
		{"topic", "", "", "The app's bundle ID; unset means id", one(&a.Topic, parseAppName)},
		{"environment", "", "production", "production, or development for a build that Xcode installed", one(&a.Sandbox, parseIsSandbox)},
		{"url", "", "", "Another address than Apple's for that environment", one(&a.URL, origin.Parse)},
	}
}

func (f *FCM) keys() []key {
	return []key{
		{"key-file", "", required, "The JSON key of a service account", one(&f.KeyFile, parseFilePath)},
		{"url", "", fcmURL, "The address of FCM", one(&f.URL, origin.Parse)},
	}
}

func (d *draft) addPushApp(v value) {
	var app PushApp
	problems := len(d.problems)
	record(app.keys()).apply(v)
	switch {
	case len(d.problems) > problems:
	case app.APNs.KeyFile == "" && app.FCM.KeyFile == "":
		v.fail(errors.New("it needs apns, fcm or both"))
	case slices.ContainsFunc(d.Upstream.Apps, func(other PushApp) bool { return other.ID == app.ID }):
		v.fail(errors.New("an earlier app has the same id; put apns and fcm into one item, or rename one"))
	case app.Title+app.Body == "" && app.Profile != ProfileBackground:
		v.fail(errors.New("an alert needs a title or a body"))
	}
	host := "https://api.push.apple.com"
	if app.APNs.Sandbox {
		host = "https://api.sandbox.push.apple.com"
	}
	apple, _ := origin.Parse(host)
	app.APNs.URL, app.APNs.Topic = cmp.Or(app.APNs.URL, apple), cmp.Or(app.APNs.Topic, app.ID)
	d.Upstream.Apps = append(d.Upstream.Apps, app)
}

var (
	appName = regexp.MustCompile(`^[\w.-]{1,128}$`)
	appleID = regexp.MustCompile(`^[0-9A-Za-z]{10}$`)
)

func parseAppName(text string) (string, error) {
	if !appName.MatchString(text) {
		return "", errors.New("write 1 to 128 letters, digits, dots, _ and -, like org.example.chat")
	}
	return text, nil
}

func parseAppleID(text string) (string, error) {
	if !appleID.MatchString(text) {
		return "", errors.New("it has 10 letters and digits, as the developer account shows it")
	}
	return text, nil
}

func parseIsSandbox(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "production":
		return false, nil
	case "development", "sandbox":
		return true, nil
	}
	return false, errors.New("the choices are production and development")
}

func parseProfile(text string) (Profile, error) {
	profile := Profile(strings.ReplaceAll(strings.ToLower(text), "_", "-"))
	if !slices.Contains([]Profile{ProfileBackground, ProfileAlert, ProfileMutableAlert}, profile) {
		return "", errors.New("the choices are background, alert and mutable-alert")
	}
	return profile, nil
}

// parseAlertText leaves room for IDs in Apple's 4096 bytes, even if JSON escapes every character.
func parseAlertText(text string) (string, error) {
	if len(text) > 200 {
		return "", errors.New("it is longer than 200 bytes")
	}
	return text, nil
}
