package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"sluice/shared/fault"
)

func TestSettingsFaultIsNeverARefusal(t *testing.T) {
	for _, err := range []error{
		fault.Refusalf("the file is damaged: %w", fault.Settingsf("no key")),
		fault.Settingsf("%w", fault.Refusalf("bad format")),
	} {
		if fault.IsRefusal(err) || !fault.IsSettings(err) {
			t.Errorf("%v counts as the file's fault", err)
		}
	}
}

func TestCodeSurvivesWrappingAndIgnoresTheMessage(t *testing.T) {
	err := fmt.Errorf("a.csv: %w", fault.ManyDeletions.Refusalf("too many"))
	if !fault.IsRefusal(err) || !fault.CodeOf(err).Forcible() {
		t.Errorf("got the code %q", fault.CodeOf(err))
	}
	if fault.CodeOf(errors.New("use --force")).Forcible() {
		t.Error("a message made an error forcible")
	}
}
