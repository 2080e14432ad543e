package seal

import (
	"bytes"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/test/property"
)

func TestIDsRoundTrip(t *testing.T) {
	ids, other := NewKey().IDs, NewKey().IDs
	property.Check(t, func(t *rapid.T) {
		seq := broker.Seq(rapid.Uint64Range(1, 1<<seqBits-1).Draw(t, "seq"))
		message, mark := ids.Message(seq), ids.Mark(seq)
		if _, valid := broker.ParseID(string(message)); !valid || message == mark || ids.Place(message) != seq || ids.Place(mark) != seq {
			t.Fatalf("place %d has the IDs %s and %s", seq, message, mark)
		}
		if other.Place(message) == seq {
			t.Fatalf("another key reads %s", message)
		}
	})
}

// Stored data and phones' cursors depend on these staying as they are.
func TestDerivationsAreStable(t *testing.T) {
	key := keyFile{masters: [][]byte{bytes.Repeat([]byte{7}, keySize)}}.derive()
	topicKey := key.Topic("upAbcdefghijkl")
	got := fmt.Sprintf("%x %x %x %x %s", key.Check[:4], topicKey.Tag, topicKey.secret[:4], topicKey.label("once:", "x"), key.IDs.Message(1))
	if want := "297ce537 8cbde5a2113faf4e8627bed977513154 df07a4ac d1308757f1a73533 VF7aSRWCdB1A"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMessageOpensOnlyWithItsTopicName(t *testing.T) {
	key := NewKey()
	right, wrong := key.Topic("upRight"), key.Topic("upWrong")
	sealed := right.Sealer().Seal([]byte("text"), nil)
	for name, s := range map[string]Sealer{"another topic": wrong.Sealer(), "the master key alone": key.Records} {
		if _, err := s.Open(sealed, nil); err == nil {
			t.Errorf("%s opens it", name)
		}
	}
	if plain, err := right.Sealer().Open(sealed, nil); string(plain) != "text" {
		t.Errorf("its own topic gives %q, %v", plain, err)
	}
}
