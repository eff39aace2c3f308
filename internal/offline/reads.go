package offline

// WasRead reports whether the compilation of any origin asked for an object of the management cluster.
func (e *Evaluation) WasRead(id ID) bool {
	for _, c := range e.origins {
		if c.reads[id] {
			return true
		}
	}
	return false
}
