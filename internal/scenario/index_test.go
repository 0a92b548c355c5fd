package scenario

import (
	"fmt"
	"strings"
	"testing"
)

func TestANewIndexOnAColumnOfFewValuesIsWarnedOfOnce(t *testing.T) {
	var file strings.Builder
	file.WriteString("id,country,region\n")
	for i := range 10_000 {
		fmt.Fprintf(&file, "K%d,C%d,R%d\n", i, i%2, i%50)
	}
	w := newWorld(t)
	warnings := w.load(file.String(), "id_keys=id", "indexes=country,[region,country]").Warnings
	if len(warnings) != 1 {
		t.Fatalf("wanted one warning, got %q", warnings)
	}
	wantText(t, warnings, `"country" has only 2 different values`)

	warnings = w.load(file.String()).Warnings
	if len(warnings) > 0 {
		t.Errorf("the second file got the warnings %q", warnings)
	}
}
