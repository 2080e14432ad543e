package acl

import "github.com/tacet-push/tacet/internal/topic"

// UseTopic notes the use of an ordinary topic, and reports false if it is new.
func (b *Budgets) UseTopic(name topic.Name) bool {
	return b.topics.Use(name, false, func(int) bool { return false })
}

// RestoreTopic notes the use of a topic that was paid for before a restart.
func (b *Budgets) RestoreTopic(name topic.Name) {
	b.topics.Use(name, false, func(int) bool { return true })
}

// Topic notes the use of an ordinary topic, and pays for it if it is new. Topics that
// anonymous visitors made do not count against accounts.
func (b *Budgets) Topic(v Visitor, name topic.Name) (err error) {
	b.topics.Use(name, v.LoggedIn(), func(used int) bool {
		if used >= b.limits.Load().Topics {
			err = &LimitError{Limit: LimitTopics, RetryAfter: unknownWait, Blameless: true}
		} else if !v.exempt {
			err = b.newTopics.take(v.key, 1)
		}
		return err == nil
	})
	return err
}
