// A heading of one character keeps its text.
package main

import (
	"log"
	"strings"

	"github.com/yuin/goldmark"
)

func main() {
	for source, want := range map[string]string{"## Q\n": "<h2>Q</h2>\n", "### 7": "<h3>7</h3>\n"} {
		var html strings.Builder
		if err := goldmark.Convert([]byte(source), &html); err != nil || html.String() != want {
			log.Fatalf("%q became %q, with the error %v", source, html.String(), err)
		}
	}
}
