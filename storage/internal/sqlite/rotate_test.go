package sqlite

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func TestOldKeyOpensNothingThatARotationSealed(t *testing.T) {
	folder := t.TempDir()
	keyFile, path := filepath.Join(folder, "key"), filepath.Join(folder, "auth.db")
	old := must.Get(seal.MakeKey(keyFile))
	accounts := must.Get(OpenAccounts(path, old))
	must.Succeed(t, accounts.SaveUsers([]*acl.User{{Name: "ann", Role: acl.RoleUser, Tokens: []acl.TokenRecord{{Label: "laptop"}}}}, nil))
	must.Succeed(t, accounts.Table(seal.KindBinding).Save(records.Change{Value: []byte("binding")}))
	rows := func() (user, binding []byte) {
		must.Succeed(t, accounts.db.Readers.QueryRow(`SELECT users.sealed, records.sealed FROM users, records`).Scan(&user, &binding))
		return user, binding
	}
	oldUser, _ := rows()
	must.Succeed(t, accounts.Close())

	// As after a kill between the key file and the database.
	must.Get(old.Rotate(keyFile, false))
	key := must.Get(seal.ReadKey(keyFile))
	accounts = must.Get(OpenAccounts(path, key))
	defer accounts.Close()
	user, binding := rows()
	topicKey := key.Topic("news")
	message := topicKey.Sealer().Seal([]byte("text"), nil)
	opens := func(k seal.Key) (n int) {
		topicKey := k.Topic("news")
		_, messageErr := topicKey.Sealer().Open(message, nil)
		_, userErr := k.Records.Open(user, userContext("ann"))
		_, bindingErr := k.Records.Open(binding, seal.RecordContext(seal.KindBinding, records.Key{}))
		for _, err := range []error{messageErr, userErr, bindingErr} {
			if err == nil {
				n++
			}
		}
		return n
	}
	if opens(old) != 0 || opens(key) != 3 {
		t.Errorf("the old key opens %d of three, and the new one %d", opens(old), opens(key))
	}
	if _, err := key.Records.Open(oldUser, userContext("ann")); err == nil || bytes.Contains(must.Get(os.ReadFile(path)), oldUser) {
		t.Error("a user that the old key sealed is still accepted, or still in the file")
	}

	if tokens := must.Get(accounts.Users())[0].Tokens; len(tokens) != 1 {
		t.Errorf("the user has %d tokens after the rotation", len(tokens))
	}

	withTunnel := must.Get(key.Rotate(keyFile, true))
	must.Get(withTunnel.Rotate(keyFile, false))
	if tunnel := must.Get(seal.ReadKey(keyFile)).Tunnel().Public(); key.Tunnel().Public() != old.Tunnel().Public() ||
		tunnel == old.Tunnel().Public() || tunnel != withTunnel.Tunnel().Public() {
		t.Error("the tunnel's key must change only when that is asked for")
	}
}
