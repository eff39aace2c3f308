package main

import (
	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
)

func joinFlags(flags *pflag.FlagSet, options *controllers.JoinOptions) {
	flags.StringVar(&options.Address, "join-bind-address", "0", "address on which to serve join URLs over TLS; 0 disables it")
	flags.StringVar(&options.URL, "join-url", "", "https:// URL at which kubectl reaches --join-bind-address")
	flags.StringVar(&options.CertFile, "join-tls-cert-file", "", "certificate for --join-bind-address, read again when it changes")
	flags.StringVar(&options.KeyFile, "join-tls-key-file", "", "private key of --join-tls-cert-file")
	flags.DurationVar(&options.AgentTokenDuration, "agent-token-duration", controllers.DefaultAgentTokenDuration,
		"how long the tokens last with which pull agents work")
}
