package client_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tacet-push/tacet/wake/client"
)

// A device trades its token for a capability, with which someone else can wake it.
func ExampleGateway() {
	pin, err := client.ParsePin("the pin that tacet wake info prints")
	if err != nil {
		log.Fatal(err)
	}
	ctx, gateway := context.Background(), client.Gateway{Origin: "https://wake.example.org", Pin: pin}
	grant, err := gateway.Register(ctx, client.Target{
		Platform: client.FCM, Environment: client.Production, Profile: client.Background, Token: []byte("the device's token"), App: "org.example.chat",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gateway.Trigger(ctx, grant.Capability))
}

// A device asks its broker to wake it after each message on a topic, and later takes that back.
func ExampleBroker() {
	// This server only shows the requests. An app would name its tacet server.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.URL.Path)
		fmt.Fprint(w, `{"success":true}`)
	}))
	defer server.Close()

	var grant client.Grant // from Gateway.Register
	ctx, broker := context.Background(), client.Broker{URL: server.URL, Authorization: "Bearer tk_..."}
	fmt.Println(broker.Bind(ctx, client.Binding{Topic: "alerts", Device: "phone", Gateway: "https://wake.example.org", Grant: grant}))
	fmt.Println(broker.Unbind(ctx, "alerts", "phone"))
	// Output:
	// POST /v1/wake
	// <nil>
	// DELETE /v1/wake
	// <nil>
}
