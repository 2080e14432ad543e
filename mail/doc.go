// Package mail speaks SMTP in both directions: a [Receiver] turns mail to a
// topic's address into a message, and a [Sender] hands letters to the
// operator's relay. It is a part of the tacet server, and is not meant for new
// use by other modules.
//
// SMTP likes to quote addresses, and here an address can hold a topic and a
// token. So no words of a peer or of a parser reach a log or a reply.
package mail
