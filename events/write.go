package events

// Write appends a batch to a sink, and stores it at once.
func Write(sink Sink, b *Batch) error {
	store, err := sink.Append(b)
	if err != nil {
		return err
	}
	return store()
}
