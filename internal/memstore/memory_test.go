package memstore_test

import (
	"slices"
	"testing"

	"sluice/internal/memstore"
	"sluice/internal/storetest"
	"sluice/shared/store"
)

func TestContract(t *testing.T) {
	s := memstore.New()
	storetest.Run(t, storetest.Subject{Store: s, AddExternal: func(_ *testing.T, info store.TableInfo) { memstore.AddExternal(s, info) }})
}

func TestOnlyRetiredBlobsExpire(t *testing.T) {
	s := memstore.New()
	storetest.PutBlob(t, s.Blobs, "plans/done", "")
	storetest.PutBlob(t, s.Blobs, "plans/open", "")
	if err := s.Blobs.MarkForExpiry(t.Context(), "plans/done"); err != nil {
		t.Fatal(err)
	}
	left := memstore.ExpireRetired(s)
	if !slices.Equal(left, []string{"plans/open"}) {
		t.Errorf("left: %v", left)
	}
}

func TestATableMadeAgainHasAnotherID(t *testing.T) {
	s := memstore.New()
	first := storetest.Create(t, s, "t")
	memstore.DeleteTable(s, store.TableName{Name: "t"})
	if storetest.Create(t, s, "t").Info().ID == first.Info().ID {
		t.Error("the ID is the same")
	}
}
