package admin

// Examined is what the doctor asks of a running server.
type Examined interface{}

var doctorOperations []operation
