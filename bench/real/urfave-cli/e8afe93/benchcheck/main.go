// The help of the completion command is the same every time.
package main

import (
	"context"
	"log"
	"strings"

	"github.com/urfave/cli/v3"
)

func help() string {
	var shown strings.Builder
	app := &cli.Command{Name: "tool", EnableShellCompletion: true, Writer: &shown}
	if err := app.Run(context.Background(), []string{"tool", "completion", "--help"}); err != nil {
		log.Fatal(err)
	}
	return shown.String()
}

func main() {
	first := help()
	if !strings.Contains(first, "zsh") {
		log.Fatalf("the help is %q", first)
	}
	for range 200 {
		if again := help(); again != first {
			log.Fatalf("first:\n%s\nthen:\n%s", first, again)
		}
	}
}
