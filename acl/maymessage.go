package acl

// MayMessage gives the refusal that Message would give now, and spends nothing.
func (b *Budgets) MayMessage(v Visitor) error {
	if v.exempt {
		return nil
	}
	return b.messages.spend(v.key, 0, int64(b.Quota(v.user).Messages)-1) // there must be room for one more
}
