package client

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/property"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

var group = []byte("a group")

type member struct {
	Leaf
	sign Signer
}

func newMember(secret byte, index uint32) member {
	sign, key, err := NewSigner(fmt.Sprintf("%064x", secret))
	return must.Get(member{Leaf{key, index}, sign}, err)
}

// signed returns a record that is the same on every run, apart from its signature.
func (m member) signed(server byte, millis uint64, token byte) record {
	r := record{Member: m.Member, Leaf: m.Index, Platform: FCM, Server: PublicKey{server}, Millis: millis}
	if token != 0 {
		r.Sealed = slices.Repeat([]byte{token}, PushV1.TokenSize())
	}
	r.Sig, r.digest = must.Get(m.sign(r.proof(kindProof, group))), r.digestIn(group)
	return r
}

func apply(t rapid.TB, l *List, messages ...Message) {
	t.Helper()
	for _, m := range messages {
		if err := l.Apply(m); err != nil {
			t.Fatal(err)
		}
	}
}

func TestGossipConverges(t *testing.T) {
	// Two devices of one account, and one of another. Dates collide on purpose.
	members := []member{newMember(1, 0), newMember(1, 1), newMember(2, 2)}
	leaves := []Leaf{members[0].Leaf, members[1].Leaf, members[2].Leaf}
	var pool []record
	for i, m := range members {
		for n := range byte(9) {
			pool = append(pool, m.signed(0, uint64(n/3), n%3))
		}
		pool = append(pool, m.signed(1, 1, byte(i)))
	}
	property.Check(t, func(t *rapid.T) {
		history := rapid.SliceOfN(rapid.IntRange(0, len(pool)-1), 2, 10).Draw(t, "records")
		leaver := rapid.IntRange(0, 3).Draw(t, "leaver") // 3 is nobody
		staying := filter(leaves, func(l Leaf) bool { return l.Index != uint32(leaver) })

		var want []record
		for _, i := range history {
			r := pool[i]
			beats := func(j int) bool {
				o := pool[j]
				return o.Leaf == r.Leaf && o.Server == r.Server && fmt.Sprintf("%d%x", o.Millis, o.digest) > fmt.Sprintf("%d%x", r.Millis, r.digest)
			}
			if slices.Contains(staying, r.owner()) && !slices.ContainsFunc(history, beats) {
				want = append(want, r)
			}
		}
		slices.SortFunc(want, record.compare)
		want = slices.CompactFunc(want, func(a, b record) bool { return a.digest == b.digest })

		// Two devices each get a part, in any order, and the commit at any point.
		// Then one repairs the other.
		const commit = -1
		lists := []*List{NewList(group, leaves), NewList(group, leaves)}
		cut := rapid.IntRange(0, len(history)).Draw(t, "cut")
		for device, part := range [][]int{history[:cut], history[cut:]} {
			for _, i := range rapid.Permutation(append([]int{commit}, part...)).Draw(t, "order") {
				if i == commit {
					lists[device].SetLeaves(staying)
				} else {
					_ = lists[device].Apply(relay([]record{pool[i]})[0]) // a leaver's is refused
				}
			}
		}
		apply(t, lists[0], lists[1].Repair(lists[0].Announce(staying[0]))...)
		apply(t, lists[1], lists[0].Snapshot()...)
		for device, l := range lists {
			if got := l.all(); !slices.EqualFunc(got, want, func(a, b record) bool { return reflect.DeepEqual(a, b) }) {
				t.Fatalf("device %d holds %d records, which are not the %d latest", device, len(got), len(want))
			}
		}
		if owed := lists[0].Repair(lists[1].Announce(staying[0])); owed != nil {
			t.Fatalf("equal lists still send %d messages", len(owed))
		}
	})
}

func TestOwnChangesWinWhileTheClockStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, bob := newMember(1, 0), newMember(2, 1)
		own, other := NewList(group, []Leaf{ann.Leaf, bob.Leaf}), NewList(group, []Leaf{ann.Leaf, bob.Leaf})
		token := must.Get(Seal(Server{bob.Member, PushV1, "wss://relay.example"}, FCM, []byte("token")))
		first, removal := must.Get(own.Register(ann.Leaf, token, ann.sign)), must.Get(own.Remove(ann.Leaf, token, ann.sign))
		if apply(t, other, removal, first); first.Kind != 447 || removal.Kind != 449 || other.Tokens(bob.Leaf) != nil {
			t.Error("a removed token came back")
		}
		apply(t, other, must.Get(own.Register(ann.Leaf, token, ann.sign)))
		if got := other.Tokens(bob.Leaf); !reflect.DeepEqual(got, []Token{token}) || other.Tokens(ann.Leaf) != nil {
			t.Errorf("got %d tokens", len(got))
		}
		if _, err := own.Register(ann.Leaf, token, bob.sign); err == nil {
			t.Error("another key's signature was taken")
		}
	})
}

func TestBadGossipChangesNothing(t *testing.T) {
	ann := newMember(1, 0)
	good := ann.signed(0, 1, 1)
	message := func(records ...record) string { return encode(KindList, records, nil).Content }
	edited := func(old, replacement string) string { return strings.Replace(message(good), old, replacement, 1) }
	for content, want := range map[string]string{
		edited(`"owner_ts":1`, `"owner_ts":2`):                                "did not sign",
		edited(`"owner_ts"`, `"relay_hint":"wss://x","owner_ts"`):             "did not sign",
		edited(`"leaf_index":0`, `"leaf_index":1`):                            "not in the group",
		edited(`"fcm"`, `"web"`):                                              "malformed",
		edited(`AQEB`, ``):                                                    "wrong size",
		edited(`push-v1`, `push-v2`):                                          "not gossip",
		message(ann.signed(0, 1, 0)):                                          "no token",
		message(slices.Repeat([]record{good}, 33)...):                         "at most 32",
		message(ann.signed(0, uint64(time.Now().UnixMilli()+2*3600*1000), 1)): "an hour ahead",
		edited(ann.Member.String(), strings.ToUpper(ann.Member.String())):     "malformed",
		`{"v":"marmot-push-v1","tokens":{}}`:                                  "not an array",
	} {
		l := NewList(group, []Leaf{ann.Leaf})
		if err := l.Apply(Message{Kind: KindList, Content: content}); err == nil || !strings.Contains(err.Error(), want) || l.all() != nil {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if NewList([]byte("another"), []Leaf{ann.Leaf}).Apply(Message{Kind: KindList, Content: message(good)}) == nil {
		t.Error("a record moved to another group")
	}
	l := NewList(group, []Leaf{ann.Leaf})
	if err := l.Apply(Message{Kind: KindList, Content: edited(`[`, `[7,`)}); err == nil || len(l.all()) != 1 {
		t.Error("a bad entry was not reported, or took a good one with it")
	}
}

func TestLegacySignaturesOnlyWhenAsked(t *testing.T) {
	ann := newMember(1, 0)
	asEvent, raw := ann.signed(0, 1, 1), ann.signed(1, 1, 1)
	asEvent.Sig = must.Get(ann.sign(asEvent.proof(kindLegacyProof, group)))
	key, _ := btcec.PrivKeyFromBytes([]byte{1})
	raw.Sig = Signature(must.Get(schnorr.Sign(key, raw.digest[:])).Serialize())
	for legacy, want := range map[bool]int{false: 0, true: 2} {
		l := NewList(group, []Leaf{ann.Leaf})
		l.Legacy = legacy
		if err := l.Apply(encode(KindList, []record{asEvent, raw}, nil)); len(l.all()) != want {
			t.Errorf("with Legacy %t: %v", legacy, err)
		}
	}
}

func TestLargeListsAreBoundedAndSplit(t *testing.T) {
	ann, bob := newMember(1, 0), newMember(2, 1)
	var records []record
	for server := range byte(mostPerLeaf + 2) {
		records = append(records, ann.signed(server, uint64(server), 1), bob.signed(server, uint64(20-server), 1))
	}
	l := NewList(group, []Leaf{ann.Leaf, bob.Leaf})
	apply(t, l, split(KindList, records)...)
	if a, b := l.records[ann.Leaf], l.records[bob.Leaf]; len(a) != mostPerLeaf || len(b) != mostPerLeaf || a[0].Millis != 2 || b[0].Millis != 5 {
		t.Errorf("kept %d and %d records, or not the newest", len(a), len(b))
	}
	answer := l.Repair(Message{Kind: KindUpdate, Content: `{"v":"marmot-push-v1"}`})
	if len(answer) != 2 || len(answer[0].Content) > contentLimit {
		t.Errorf("a request for 32 records got %d messages", len(answer))
	}
	for _, content := range []string{`{"v":"marmot-push-v1","have":7}`, encode(KindUpdate, records[:1], nil).Content, encode(KindUpdate, nil, make([]string, 4097)).Content} {
		if l.Repair(Message{Kind: KindUpdate, Content: content}) != nil {
			t.Errorf("%.60s got an answer", content)
		}
	}
}

func TestThreeLeavesReply(t *testing.T) {
	var leaves []Leaf
	for i := range uint32(8) {
		leaves = append(leaves, Leaf{Index: i})
	}
	var got [3]uint32
	for _, leaf := range leaves {
		if rank, replies := NewList(group, leaves).ReplyRank([32]byte{}, leaves[0], leaf); replies {
			got[rank] = leaf.Index
		}
	}
	if want := [3]uint32{1, 5, 6}; got != want { // by SHA-256 of 32 zero bytes and the index
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPublishedRemoval(t *testing.T) {
	var file struct {
		Proof struct {
			Event Event
			Sig   string `json:"owner_sig_hex"`
		} `json:"removal_owner_proof"`
	}
	vectors.Read(t, "marmot/published.json", &file)
	tag := func(i int) string { return file.Proof.Event.Tags[i][1] }
	l := NewList(must.Get(hex.DecodeString(tag(1))), []Leaf{{file.Proof.Event.PubKey, 3}})
	content := fmt.Sprintf(`{"v":"marmot-push-v1","removals":[{"member_id_hex":%q,"leaf_index":3,"platform":"apns","token_fingerprint":%q,`+
		`"server_pubkey_hex":%q,"owner_ts":1700000000000,"owner_sig":%q}]}`, tag(2), tag(6), tag(5), file.Proof.Sig)
	if apply(t, l, Message{Kind: KindRemoval, Content: content}); l.Snapshot()[0].Content != content {
		t.Errorf("it is relayed as %s", l.Snapshot()[0].Content)
	}
}

func TestFingerprintVectors(t *testing.T) {
	var file struct {
		Server PublicKey `json:"server_pubkey_hex"`
		Tokens []struct {
			Dialect     Dialect
			Platform    byte
			Device      vectors.Hex `json:"device_token_hex"`
			Fingerprint Fingerprint `json:"token_fingerprint"`
		}
	}
	vectors.ReadFile(t, "../testdata/derived-tokens.json", &file)
	for _, v := range file.Tokens {
		if got := must.Get(Seal(Server{Key: file.Server, Dialect: v.Dialect}, Platform(v.Platform), v.Device)).Fingerprint; got != v.Fingerprint {
			t.Errorf("got %s, want %s", got, v.Fingerprint)
		}
	}
}

func FuzzApply(f *testing.F) {
	ann := newMember(1, 0)
	f.Add(KindList, encode(KindList, []record{ann.signed(0, 1, 1)}, nil).Content)
	f.Add(KindRemoval, encode(KindRemoval, []record{ann.signed(0, 1, 0)}, nil).Content)
	f.Add(KindUpdate, `{"v":"marmot-push-v1","tokens":[null,{}],"have":[1,"AAAAAAAAAAA="]}`)
	f.Fuzz(func(t *testing.T, kind int, content string) {
		l, restored, m := NewList(group, []Leaf{ann.Leaf}), NewList(group, []Leaf{ann.Leaf}), Message{Kind: kind, Content: content}
		_ = l.Apply(m)
		l.Repair(m)
		if apply(t, restored, l.Snapshot()...); string(must.Get(json.Marshal(l.all()))) != string(must.Get(json.Marshal(restored.all()))) {
			t.Error("the list does not survive its snapshot")
		}
	})
}
