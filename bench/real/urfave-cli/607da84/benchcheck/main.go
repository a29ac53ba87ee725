// Asking for a subcommand's help shows it, even beside a flag that is not defined.
package main

import (
	"context"
	"io"
	"log"
	"strings"

	"github.com/urfave/cli/v3"
)

func main() {
	var shown strings.Builder
	app := &cli.Command{
		Name:           "tool",
		Writer:         &shown,
		ErrWriter:      io.Discard,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		Commands: []*cli.Command{{
			Name:  "deploy",
			Flags: []cli.Flag{&cli.StringFlag{Name: "region"}},
		}},
	}
	_ = app.Run(context.Background(), []string{"tool", "deploy", "--help", "--nonsense"})
	if !strings.Contains(shown.String(), "--region") {
		log.Fatalf("the help is %q", shown.String())
	}
}
