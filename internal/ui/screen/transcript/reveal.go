package transcript

// Reveal goes to the end, unless the last block is too tall to show whole: then
// to that block's start.
func (t *Transcript) Reveal() {
	t.view.reach(place{key: t.list.prev(end)})
	t.touch()
}
