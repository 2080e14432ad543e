package postgres

import (
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/test/teststore"
)

func TestCursorSurvivesASecondRestoreAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.messages()
	restore := func() *SharedMessages {
		must.Succeed(t, testpg.Exec(c.url, `DELETE FROM tacet.intact; DELETE FROM tacet.messages; UPDATE tacet.head SET seq = 1`))
		return c.messages()
	}
	lost := teststore.Push("up", "lost")
	teststore.Commit(t, restore(), lost)

	s := restore()
	cursor := must.Get(s.Locate(lost.Message.ID))
	teststore.Commit(t, s, teststore.Push("up", "new"))
	if cursor == 0 || cursor >= s.Head() {
		t.Errorf("the cursor is at %d, and the next message at %d; want a known cursor before the message", cursor, s.Head())
	}
}
