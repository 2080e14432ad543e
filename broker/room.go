package broker

// A Room is a part of the message store that can be full.
type Room string

// The rooms.
const (
	RoomStore    Room = "store"    // see ErrFull
	RoomSender   Room = "sender"   // see ErrSenderFull
	RoomEndpoint Room = "endpoint" // see ErrEndpointFull
	RoomUnread   Room = "unread"   // see ErrTooManyHeld
)
