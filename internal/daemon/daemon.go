// Package daemon is what pennant-hub and pennant-agent have in common: flags,
// logs, the connection to their cluster, and stopping on a signal.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/version"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// Program is a binary that runs until it is told to stop.
type Program struct {
	Name, Summary string
	// Flags, if set, adds the program's own.
	Flags func(*pflag.FlagSet)
	// Run returns when ctx has ended, or on a failure.
	Run func(ctx context.Context, settings Settings) error
}

// Settings is what the common flags come to.
type Settings struct {
	Config                                        *rest.Config
	Namespace, MetricsAddress, HealthProbeAddress string
	Logger                                        logr.Logger
}

type commandLine struct {
	Settings
	kubeconfig, logLevel, pprofAddress string
	version, help                      bool
}

// Main runs the program as this process, and exits.
func (p Program) Main() {
	limitGarbage()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program without waiting for its cleanup.
	context.AfterFunc(ctx, stop)
	os.Exit(p.execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func (p Program) execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var line commandLine
	flags := p.flagSet(&line)
	switch err := line.parse(flags, args); {
	case err != nil:
		_, _ = fmt.Fprintf(stderr, "%s: %v; see '%[1]s --help'\n", p.Name, err)
		return exitUsage
	case line.help:
		_, _ = fmt.Fprintf(stdout, "%s\n\nUsage:\n  %s [flags]\n\nFlags:\n%s", p.Summary, p.Name, flags.FlagUsages())
		return 0
	case line.version:
		_, _ = fmt.Fprintln(stdout, p.Name, version.String())
		return 0
	}

	logger := setUpLogs(stderr, line.logLevel)
	line.Logger = logger
	var err error
	if line.Config, err = connection(line.kubeconfig); err == nil {
		err = serveProfiles(ctx, line.pprofAddress)
	}
	if err == nil {
		logger.Info("Starting", "program", p.Name, "version", version.String(), "namespace", line.Namespace)
		err = p.Run(ctx, line.Settings)
	}
	if interrupted := ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))); err != nil && !interrupted {
		logger.Error(err, "Cannot run", "program", p.Name)
		return exitFailure
	}
	logger.Info("Stopped", "program", p.Name)
	return 0
}

// AllFlags returns the common flags and the program's own.
func (p Program) AllFlags() *pflag.FlagSet { return p.flagSet(&commandLine{}) }

func (p Program) flagSet(line *commandLine) *pflag.FlagSet {
	flags := pflag.NewFlagSet(p.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&line.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster to run in (default $KUBECONFIG, or else the pod's service account)")
	flags.StringVar(&line.Namespace, "namespace", names.SystemNamespace, "namespace that holds the program's own objects")
	flags.StringVar(&line.MetricsAddress, "metrics-bind-address", ":8080", "address that serves /metrics; 0 disables it")
	flags.StringVar(&line.HealthProbeAddress, "health-probe-bind-address", ":8081", "address that serves /healthz and /readyz; 0 disables it")
	flags.StringVar(&line.pprofAddress, "pprof-bind-address", "0", "address that serves Go's profiles under /debug/pprof/, without authentication; 0 disables it")
	flags.Var(Choice(&line.logLevel, "info", "debug", "error"), "log-level", "least severe messages to log")
	flags.BoolVar(&line.version, "version", false, "print the version and exit")
	flags.BoolVarP(&line.help, "help", "h", false, "print this help and exit")
	if p.Flags != nil {
		p.Flags(flags)
	}
	return flags
}

func (line *commandLine) parse(flags *pflag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if faults := validation.IsDNS1123Label(line.Namespace); len(faults) > 0 {
		return fmt.Errorf("invalid argument %q for \"--namespace\" flag: %s", line.Namespace, strings.Join(faults, "; "))
	}
	return nil
}

// setUpLogs makes the libraries' global loggers write JSON lines to out as well.
func setUpLogs(out io.Writer, level string) logr.Logger {
	// Debug ends at verbosity 4, well below that at which client-go logs bodies.
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "error": slog.LevelError}
	handler := slog.NewJSONHandler(out, &slog.HandlerOptions{Level: levels[level]})
	logger := logr.FromSlogHandler(handler)
	slog.SetDefault(slog.New(handler))
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	log.SetLogger(logger)
	return logger
}
