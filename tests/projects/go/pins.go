// Package pins compares the versions that a module pins.
package pins

import "golang.org/x/mod/semver"

// Satisfies reports whether have is want or later.
func Satisfies(have, want string) bool {
	return semver.Compare(have, want) >= 0
}
