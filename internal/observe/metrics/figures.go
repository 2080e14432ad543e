package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Figures are the counts since the start, for an admin. Their maps leave out what is zero.
type Figures struct {
	Published, Pushes int64
	Latency           []Bucket         // of publications
	Drops             map[string]int64 // in words: Matrix notifications, streams that the server ended, and refusals
	MatrixDrops       map[string]int64
	Wakes             map[string]int64
	FullRooms         []string // within the last hour
	WebPushForbidden  bool     // likewise
	ForeignOrigin     bool     // likewise: a Matrix push key was under another origin
}

// A Bucket counts all that took no longer than Seconds.
type Bucket struct {
	Seconds float64
	Count   uint64
}

// lately lets a fault that is over clear by itself.
func (m *Metrics) lately(fault string) bool {
	last, ever := m.happened.Load(fault)
	return ever && time.Since(last.(time.Time)) < time.Hour
}

// Figures reads the registry.
func (m *Metrics) Figures() Figures {
	f := Figures{Drops: make(map[string]int64), MatrixDrops: make(map[string]int64), Wakes: make(map[string]int64)}
	f.WebPushForbidden, f.ForeignOrigin = m.lately("web push forbidden"), m.lately("matrix foreign_origin")
	families, _ := m.Registry.Gather() // what could be gathered is enough
	for _, family := range families {
		for _, series := range family.GetMetric() {
			count, labels := int64(series.GetCounter().GetValue()), make(map[string]string)
			for _, label := range series.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			switch name := family.GetName(); {
			case name == "tacet_publish_duration_seconds":
				f.Published = int64(series.GetHistogram().GetSampleCount())
				for _, b := range series.GetHistogram().GetBucket() {
					f.Latency = append(f.Latency, Bucket{b.GetUpperBound(), b.GetCumulativeCount()})
				}
			case count == 0:
			case name == "ntfy_unifiedpush_published_success":
				f.Pushes = count
			case name == "tacet_cache_refused_total":
				if m.lately("full " + labels["full"]) {
					f.FullRooms = append(f.FullRooms, labels["full"])
				}
			case name == "tacet_pushes_lost_total":
				f.Drops["Push not known to have arrived: "+labels["reason"]] = count
			case name == "tacet_wakes_total":
				f.Wakes[labels["class"]] += count
			case name == "tacet_matrix_dropped_total":
				f.MatrixDrops[labels["reason"]] = count
				f.Drops["Matrix: "+labels["reason"]] = count
			case name == "tacet_streams_ended_total" && labels["reason"] != "client":
				f.Drops["Stream cut: "+labels["reason"]] += count
			case name == "ntfy_http_requests_total" && labels["ntfy_code"] != "20000":
				status, _ := strconv.Atoi(labels["http_code"])
				f.Drops["Refused: "+strings.ToLower(http.StatusText(status))+" ("+labels["ntfy_code"]+")"] += count
			}
		}
	}
	return f
}
