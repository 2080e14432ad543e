package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestNtfyPolls(t *testing.T) {
	d := newDuet(t, 159)
	first := d.same("POST /a", "one", "Title: First", "Tags: x,y").alias("id")
	other := d.same("POST /b", "two", "Priority: 5").alias("id")
	middle := d.same("POST /a", "three\nlines\r\nlong", "Priority: 4", "Tags: y", "Markdown: 1").alias("id")
	d.same("POST /a?up=1", "\xff\x00")
	uncached := d.same("POST /a", "uncached", "Cache: no").alias("id")
	last := d.same("POST /a", "one", "Priority: min", "Actions: view, A, u", "Attach: https://example.org/a.png").alias("id")

	now := time.Now().Unix()
	for _, query := range []string{
		"", "since=all", "since=none", "since=latest", "since=" + first, "since=" + other, "si=" + middle, "x-since=" + last, "since=abcdefghijkl",
		"since=0", "since=2", "since=-1", fmt.Sprint("since=", now-600), fmt.Sprint("since=", now+600), "since=10m", "since=1h30m", "since=-1h",
		"since=soon", "since=1.5",
		"id=" + middle, "x-id=unknown", "m=one", "message=One", "title=First", "t=Fir", "p=3", "prio=high,max,min", "priority=4,", "p=9", "p=1,+,4",
		"tags=y", "tag=y,x", "ta=x,z", "tags=X", "tags=y,", "tags=y&p=4", "m=one&since=" + first, "since=latest&p=4", "up=1",
	} {
		for _, form := range []string{"json", "sse", "raw"} {
			d.same("GET /a/"+form+"?poll=1&"+query, "")
		}
	}
	for _, header := range []string{
		"X-Since: " + first, "Since: latest", "X-ID: " + last, "Message: one", "Title: =?UTF-8?Q?First?=", "Priority: u=1, i", "X-Priority: 4", "Tags: y",
		"Last-Event-ID: " + middle,
	} {
		d.same("GET /a/sse", "", "Poll: yes", header)
	}
	for _, target := range []string{"/a/json?po=true", "/a/json?x-poll=1", "/empty/json?poll=1", "/empty/sse?poll=1", "/empty,b/raw?poll=1", "/A/json?poll=1"} {
		d.same("GET "+target, "")
	}
	for _, query := range []string{"", "since=latest", "since=" + first, "since=" + other, "p=4,5"} {
		d.sameInAnyOrder("GET /a,b/json?poll=1&" + query)
	}
	d.same("POST /c/job", "started", "Tags: y")
	d.same("POST /c/job", "done")
	d.same("DELETE /c/job", "")
	for _, query := range []string{"", "since=" + middle, "since=latest", "tags=y", "since=none", "since=soon", "p=9"} {
		d.same("WS /c/ws?poll=1&"+query, "")
	}

	d.differs(`"priority":5,"sequence_id"`, `"priority":5,"time"`, "WS /b/ws?poll=1", "")
	d.differs("status 200", "two", "GET /b/raw?poll=1&since=1", "")
	d.differs("First", last, "GET /a/json?poll=1&since="+uncached, "")
	d.differs("two\ntwo\n", "two\n", "GET /b,b/raw?poll=1", "")
	var many []string
	for i := range 151 {
		many = append(many, fmt.Sprint("t", i))
	}
	d.same("GET /"+strings.Join(many[:150], ",")+"/json?poll=1", "")
	d.differs("status 200", "40061", "GET /"+strings.Join(many, ",")+"/json?poll=1", "")
}
