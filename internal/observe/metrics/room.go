package metrics

import "time"

// A Room is a part of the message store that can be full.
type Room string

// The rooms.
const (
	RoomStore    Room = "store"
	RoomSender   Room = "sender"
	RoomEndpoint Room = "endpoint"
	RoomUnread   Room = "unread"
)

// NoRoom counts a message that was refused because a room was full.
func (m *Metrics) NoRoom(full Room) {
	m.noRoom.WithLabelValues(string(full)).Inc()
	m.lastNoRoom.Store(full, time.Now())
}

// fullRooms lists the rooms that have refused a message within the last hour.
func (m *Metrics) fullRooms() (full []Room) {
	for _, room := range []Room{RoomStore, RoomSender, RoomEndpoint, RoomUnread} {
		if last, ever := m.lastNoRoom.Load(room); ever && time.Since(last.(time.Time)) < time.Hour {
			full = append(full, room)
		}
	}
	return full
}
