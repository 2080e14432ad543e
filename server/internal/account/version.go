package account

import (
	"time"

	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/server/internal/api"
)

func showVersion(r *api.Request) error {
	commit, date := "unknown", "unknown"
	if hash, at := build.Commit(); hash != "" {
		commit, date = hash, at.Format(time.RFC3339)
	}
	return api.ReplyJSON(r, struct {
		Version string `json:"version"`
		Commit  string `json:"commit"`
		Date    string `json:"date"`
	}{build.Version(), commit, date})
}
