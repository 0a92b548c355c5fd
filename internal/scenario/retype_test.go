package scenario

import "testing"

func TestADeltaKeepsANumberKey(t *testing.T) {
	for name, delta := range map[string]string{"no bytes": "", "only a header": "id,name\n", "a row": "id,name\n1,a\n"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.load("id,name\n1,a\n2,b\n", "id_keys=id", "columns.id.type=number")
			result := w.load(delta)
			if result.Updated != 0 {
				t.Errorf("got %+v, want no change", result.Counts)
			}
			w.wantRows("d", `id:1 name:"a"`, `id:2 name:"b"`)
		})
	}
}
