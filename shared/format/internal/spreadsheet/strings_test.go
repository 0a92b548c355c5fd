package spreadsheet

import (
	"fmt"
	"os"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
)

func TestStringsPastTheRoomGoToAFile(t *testing.T) {
	texts := make([]string, 5000)
	for i := range texts {
		texts[i] = fmt.Sprint("text ", i)
		if i%1000 == 999 {
			texts[i] = strings.Repeat("long", 3*pageSize)
		}
	}
	const room = 100 * stringOverhead
	table := &Strings{TempDir: t.TempDir()}
	ft.Must(t, table.load(room, func(add func(string) error) error {
		for _, text := range texts {
			ft.Must(t, add(text))
		}
		return nil
	}))
	used := table.kept.Len() + (len(table.starts)-1)*stringOverhead
	if used > room {
		t.Errorf("%d bytes are in memory", used)
	}
	reader := table.Reader()
	ft.Equal(t, reader.Count(), len(texts))
	for i := range texts {
		index := i * 37 % len(texts)
		got, err := reader.At(index)
		if got != texts[index] || err != nil {
			t.Fatalf("text %d is %.40q (%v), want %.40q", index, got, err, texts[index])
		}
	}
	ft.Must(t, table.Close())
	left, err := os.ReadDir(table.TempDir)
	ft.Must(t, err)
	ft.Equal(t, len(left), 0)
}
