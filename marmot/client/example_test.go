package client_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tacet-push/tacet/marmot/client"
)

// One member of a group registers a device's token, and another makes the trigger that wakes it.
func Example() {
	sign, receiver, err := client.NewSigner(strings.Repeat("01", 32))
	check(err)
	_, sender, err := client.NewSigner(strings.Repeat("02", 32))
	check(err)
	_, serverKey, err := client.NewSigner(strings.Repeat("03", 32)) // an app would use ParsePublicKey
	check(err)
	server := client.Server{Key: serverKey, Dialect: client.PushV1, Relay: "wss://relay.example.org"}
	group, leaves := []byte("the MLS group's ID"), []client.Leaf{{Member: receiver, Index: 0}, {Member: sender, Index: 1}}

	// The receiver seals its token for the server, and tells the group.
	token, err := client.Seal(server, client.FCM, []byte("the device's token"))
	check(err)
	message, err := client.NewList(group, leaves).Register(leaves[0], token, sign)
	check(err)

	// The sender applies that message, and makes triggers after each chat message.
	list := client.NewList(group, leaves)
	check(list.Apply(message))
	triggers, err := client.Triggers(list.Tokens(leaves[1]), client.Decoys{})
	check(err)
	for _, trigger := range triggers {
		fmt.Println("an event of kind", trigger.Event.Kind, "for", trigger.Relays) // trigger.Publish would send it
	}
	// Output: an event of kind 1059 for [wss://relay.example.org]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
