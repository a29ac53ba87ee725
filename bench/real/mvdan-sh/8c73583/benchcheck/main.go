// A Bash script that was formatted stays so: arithmetic in an index keeps its spaces.
package main

import (
	"log"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func main() {
	const script = "echo ${row[i + 1]}\nrow[n * 2]=x\n"
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		log.Fatal(err)
	}
	var printed strings.Builder
	if err := syntax.NewPrinter().Print(&printed, file); err != nil || printed.String() != script {
		log.Fatalf("printed %q, with the error %v", printed.String(), err)
	}
}
