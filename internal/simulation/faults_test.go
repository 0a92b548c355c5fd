package simulation

import (
	"math/rand/v2"
	"slices"
	"time"
)

// step is a kind of call that leaves a process.
type step string

const (
	ledgerGet     step = "ledger get"
	ledgerList    step = "ledger list"
	swapHeartbeat step = "heartbeat swap"
	swapJob       step = "job swap"
	swapFile      step = "file swap"
	swapDataset   step = "dataset swap"
	swapFreshness step = "freshness swap"
	swapHistory   step = "history swap"
	swapLock      step = "lock swap"
	swapCommit    step = "commit swap"
	swapProgress  step = "progress swap"
	swapOutcome   step = "outcome swap"
	swapClear     step = "clearing swap"
	swapIndex     step = "index swap"
	putIndex      step = "index put"
	putFile       step = "file put"
	putPlan       step = "plan put"
	putCatalog    step = "catalog put"
	blobOpen      step = "blob open"
	blobRetire    step = "blob retire"
	tableOpen     step = "table open"
	tableCreate   step = "table create"
	tableScan     step = "table scan"
	tableGet      step = "table get"
	tableWrite    step = "table write"
	tablePatch    step = "table patch"
	tableIndex    step = "table index"
	sourceConnect step = "source connect"
	sourceList    step = "source list"
	sourceFetch   step = "source fetch"
	sourceDelete  step = "source delete"
	sourceMove    step = "source move"
	jobsRead      step = "jobs read"
	functionCall  step = "function call"
	machineStart  step = "machine start"
	machineAsk    step = "machine ask"
)

var (
	swaps = []step{
		swapHeartbeat, swapJob, swapFile, swapDataset, swapFreshness, swapHistory, swapIndex,
		swapLock, swapCommit, swapProgress, swapOutcome, swapClear,
	}
	steps = append([]step{
		ledgerGet, ledgerList, putFile, putPlan, putCatalog, putIndex, blobOpen, blobRetire,
		tableOpen, tableCreate, tableScan, tableGet, tableWrite, tablePatch, tableIndex,
		sourceConnect, sourceList, sourceFetch, sourceDelete, sourceMove, jobsRead, functionCall, machineStart, machineAsk,
	}, swaps...)
	rareSteps = []step{tableGet, tablePatch, tableIndex, putIndex, swapIndex, sourceDelete, sourceMove, machineStart, machineAsk}
)

func (s step) writesRows() bool { return s == tableWrite || s == tablePatch }

// fault is what goes wrong with one call.
type fault string

const (
	none         fault = ""
	crashBefore  fault = "crash before"
	crashAfter   fault = "crash after"
	freezeBefore fault = "freeze before"
	freezeAfter  fault = "freeze after"
	serverError  fault = "5xx"
	lostAnswer   fault = "lost answer"
	slow         fault = "slow"
	// landsLate fails the call, which takes effect some seconds afterwards.
	landsLate fault = "lands late"
	// resent takes effect twice, as when a client sends again by itself. The second answer counts.
	resent      fault = "resent"
	throttled   fault = "throttled"
	unprocessed fault = "unprocessed"
	denied      fault = "denied"
	// overwritten has the sender write over the file just before the call.
	overwritten fault = "overwritten"
)

func faultsOf(s step) []fault {
	faults := []fault{crashBefore, crashAfter, freezeBefore, freezeAfter, serverError, lostAnswer, slow}
	switch {
	case s.writesRows():
		return append(faults, landsLate, throttled, unprocessed, denied)
	case slices.Contains(swaps, s):
		return append(faults, landsLate, resent)
	case s == sourceFetch || s == sourceDelete || s == sourceMove:
		return append(faults, overwritten)
	}
	return faults
}

// faultRates is how likely faults are in one history. Each history is hard on a few steps.
type faultRates struct {
	odds map[step]float64
	// once holds faults that wait for one call of their step, so that each step meets each fault however seldom it is taken.
	once map[step]fault
	// throttling is the share of writes that a table turns away or leaves in part.
	throttling float64
	outage     outage
	// timeouts are those that a function's call may have.
	timeouts []time.Duration
}

// outage is a fault that every call of one step meets for a while.
type outage struct {
	step        step
	fault       fault
	from, until time.Time
}

const lambdaTimeout = 15 * time.Minute

var noFaults = faultRates{timeouts: []time.Duration{lambdaTimeout}}

func newFaultRates(r *rand.Rand, keyCount int) faultRates {
	rates := faultRates{
		odds:       map[step]float64{},
		once:       map[step]fault{},
		throttling: pick(r, 0, 0.3, 0.6),
		timeouts: pick(r,
			noFaults.timeouts,
			[]time.Duration{lambdaTimeout, 40 * time.Second, 8 * time.Second},
			[]time.Duration{time.Minute, 8 * time.Second, 3 * time.Second},
			[]time.Duration{20 * time.Second, 4 * time.Second, 3 * time.Second, 2 * time.Second},
			[]time.Duration{4 * time.Second, 3 * time.Second},
		),
	}
	background := pick(r, 0, 0.002, 0.01, 0.02)
	for _, s := range steps {
		rates.odds[s] = background
		if oneIn(r, 6) || slices.Contains(rareSteps, s) {
			rates.once[s] = pick(r, faultsOf(s)...)
		}
	}
	rates.odds[tableWrite] = 15 * background
	rates.odds[tablePatch] = 5 * background
	rates.odds[machineStart] = 0.5
	rates.odds[machineAsk] = 0.5
	for range 3 {
		rates.odds[pick(r, steps...)] = 0.3
	}
	if oneIn(r, 3) {
		rates.outage = newOutage(r)
	}
	// An execution has several writers only if a table without a cap is so slow that most of a large plan is left.
	if keyCount == manyKeys && oneIn(r, 2) {
		rates.outage = outage{step: tableWrite, fault: pick(r, throttled, slow), from: time.Now(), until: time.Now().Add(3 * time.Minute)}
		rates.timeouts = []time.Duration{8 * time.Second, 4 * time.Second}
	}
	return rates
}

func newOutage(r *rand.Rand) outage {
	o := outage{step: pick(r, tableWrite, tablePatch), fault: pick(r, denied, throttled, serverError)}
	if oneIn(r, 2) {
		o.step = pick(r, swapHeartbeat, sourceFetch, pick(r, steps...))
		o.fault = pick(r, serverError, slow)
	}
	o.from = time.Now().Add(upTo(r, 2*time.Minute))
	o.until = o.from.Add(upTo(r, 4*time.Minute))
	return o
}

// draw chooses the fault of one call.
func (rates faultRates) draw(r *rand.Rand, s step) fault {
	now := time.Now()
	switch {
	case s == rates.outage.step && now.After(rates.outage.from) && now.Before(rates.outage.until):
		return rates.outage.fault
	case rates.once[s] != none && !oneIn(r, 3):
		return rates.once[s]
	case r.Float64() < rates.odds[s]:
		return pick(r, faultsOf(s)...)
	case s.writesRows() && r.Float64() < rates.throttling:
		return pick(r, throttled, unprocessed)
	}
	return none
}
