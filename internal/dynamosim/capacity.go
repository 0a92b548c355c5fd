package dynamosim

import (
	"strconv"
	"time"

	"sluice/shared/record"
	"sluice/shared/store/dynamo/wire"
)

var errThrottled = &Fault{Code: "ProvisionedThroughputExceededException", Message: "Throughput exceeds the current capacity of your table or index"}

// capacity admits work while any units are left, and lets that work run into debt, as DynamoDB does.
type capacity struct {
	left, used float64
	refilled   time.Time
	refused    int
}

func (c *capacity) admit(perSecond int) bool {
	if perSecond == 0 {
		c.refilled = time.Time{}
		return true
	}
	if c.refilled.IsZero() {
		c.left = 0 // work done without a cap leaves no debt
	}
	now, limit := time.Now(), float64(perSecond)
	c.left, c.refilled = min(c.left+now.Sub(c.refilled).Seconds()*limit, limit), now
	if c.left <= 0 {
		c.refused++
	}
	return c.left > 0
}

func (c *capacity) charge(units float64) float64 {
	c.left, c.used = c.left-units, c.used+units
	return units
}

func (t *table) mayRead() bool { return t.reads.admit(t.limits.Load().ReadCapacity) }

func (t *table) mayWrite() bool { return t.writes.admit(t.limits.Load().WriteCapacity) }

func (t *table) chargeRead(size int, consistent bool) float64 {
	if consistent {
		return t.reads.charge(float64(record.ReadUnits(size)))
	}
	return t.reads.charge(float64(record.ReadUnits(size)) / 2)
}

// indexUnits returns what it costs the indexes that an item changes. Either side may be empty.
func (t *table) indexUnits(before, after record.Item) (units int) {
	for _, index := range t.definition.indexes() {
		old, next := t.project(index, before), t.project(index, after)
		moved := false
		for _, key := range index.KeySchema {
			moved = moved || old.Get(key.AttributeName) != next.Get(key.AttributeName)
		}
		switch {
		case old == next:
		case moved && old != "" && next != "":
			units += record.WriteUnits(old.Size()) + record.WriteUnits(next.Size())
		default:
			units += record.WriteUnits(max(old.Size(), next.Size()))
		}
	}
	return units
}

// closeResponse ends an answer whose members each have a comma behind them.
func (t *table) closeResponse(answer []byte, r *Request, units float64) []byte {
	if r.ReturnConsumedCapacity == "" || r.ReturnConsumedCapacity == "NONE" {
		return wire.Close(answer, '}')
	}
	consumed := `{"TableName":"` + t.definition.TableName + `","CapacityUnits":` + strconv.FormatFloat(units, 'f', 1, 64) + `}`
	if r.TableName == "" {
		consumed = "[" + consumed + "]"
	}
	return append(answer, `"ConsumedCapacity":`+consumed+`}`...)
}
