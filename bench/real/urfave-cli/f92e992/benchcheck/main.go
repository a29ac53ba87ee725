// A program's own command called "help" gets its flags parsed, like any other.
package main

import (
	"context"
	"log"

	"github.com/urfave/cli/v3"
)

func main() {
	var format string
	app := &cli.Command{Name: "tool", Commands: []*cli.Command{{
		Name:  "help",
		Flags: []cli.Flag{&cli.StringFlag{Name: "format"}},
		Action: func(_ context.Context, command *cli.Command) error {
			format = command.String("format")
			return nil
		},
	}}}
	err := app.Run(context.Background(), []string{"tool", "help", "--format", "man"})
	if err != nil || format != "man" {
		log.Fatalf("the format is %q, and the error %v", format, err)
	}
}
