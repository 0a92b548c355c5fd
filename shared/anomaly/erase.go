package anomaly

import "encoding/json"

// WithoutRecords returns what a dataset has learned, less the hashes of single records, against which a guess could be tested.
func WithoutRecords(learned json.RawMessage) json.RawMessage {
	if learned == nil {
		return nil
	}
	u := decodeUsual(learned)
	u.Tail = nil
	u.LastDelta = nil
	u.LastDeltaRows = 0
	return u.encode()
}
