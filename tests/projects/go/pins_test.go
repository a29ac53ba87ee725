package pins

import "testing"

func TestLaterVersionSatisfies(t *testing.T) {
	if !Satisfies("v1.10.0", "v1.9.0") {
		t.Error("v1.10.0 is later than v1.9.0")
	}
}
