// Package rig is what the benchmark's scenarios stand on: servers, load
// generators, the yardstick and the table.
//
// A scenario reads like a test, and sets its shop up with malltest's steps.
package rig

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// Options are the benchmark's flags.
type Options struct {
	Only    *regexp.Regexp `placeholder:"REGEXP" help:"Run the scenarios whose names match."`
	Rounds  int            `default:"3" help:"How often to measure each figure."`
	Quick   bool           `help:"Use small sizes, which check the scenarios but give no figures to quote."`
	Binary  string         `default:"bin/flashmall" type:"existingfile" help:"The flashmall to measure."`
	Dir     string         `default:"bin" type:"existingdir" help:"Where to keep the servers' data meanwhile. It must be on a real disk."`
	Profile string         `placeholder:"DIR" type:"path" help:"Save the shop's CPU profile for each second under load, as DIR/SCENARIO-*.pprof. It slows the shop a little."`
}

// Scenario measures one or a few figures.
type Scenario struct {
	Name string
	Run  func(*B)
	// Long scenarios take many minutes, and run only when --only picks them.
	Long bool
}

// session is what the scenarios of one run share.
type session struct {
	options Options
	table   table
}

// Run runs the chosen scenarios one after another, and writes the table.
func Run(options Options, scenarios []Scenario, out io.Writer) error {
	var names []string
	chosen := slices.DeleteFunc(slices.Clone(scenarios), func(s Scenario) bool {
		names = append(names, s.Name)
		return options.Only == nil && s.Long || options.Only != nil && !options.Only.MatchString(s.Name)
	})
	switch {
	case len(chosen) == 0:
		return fmt.Errorf("--only matches none of %v", names)
	case options.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	}
	machine, err := describeMachine(options)
	if err != nil {
		return err
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupted)

	s := &session{options: options}
	var failures error
	for _, scenario := range chosen {
		log.Print(scenario.Name)
		began := time.Now()
		b := &B{session: s, name: scenario.Name}
		if b.dir, err = os.MkdirTemp(options.Dir, "bench-"); err != nil {
			return err
		}
		select {
		case <-b.start(scenario.Run):
			err = b.finish()
		case <-interrupted:
			_ = b.finish() // Stopping the servers under a scenario fails it.
			return errors.Join(failures, errors.New("interrupted"))
		}
		if err != nil {
			log.Print("  failed: ", err)
			failures = errors.Join(failures, fmt.Errorf("%s failed", scenario.Name))
			continue
		}
		s.table.add(b.figures...)
		log.Printf("  checked, after %.0f s", time.Since(began).Seconds())
	}
	_, err = fmt.Fprintf(out, "%s\n%s", machine, s.table.markdown())
	return errors.Join(failures, err)
}
