package controllers

// ElectionOptions configures leader election.
type ElectionOptions struct{}
