package report

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/run"
)

// samplePages are the page, by default and with values, after three weeks of ordinary feeds,
// with a refusal, a failing job and a late file.
func samplePages(t *testing.T) (plain, withValues string) {
	// The plans' compressor and decompressor are shared, so their channels must be made outside the bubble.
	warm := newWorld(t)
	warm.load("d", "id\n1\n")
	_, err := warm.Rollback(t.Context(), "d", run.Options{})
	warm.must(err)

	synctest.Test(t, func(t *testing.T) {
		const days = 21
		time.Sleep(time.Until(time.Date(2026, 2, 18, 6, 0, 0, 0, time.UTC)))
		w := newWorld(t)
		rule := func(dataset, every, settings string) string {
			w.must(os.Mkdir(filepath.Join(w.root, dataset), 0o700))
			return fmt.Sprintf(`dataset_name: %s, expect_every: %s, result_actions: {success: [{type: delete}], failure: [{type: delete}]},
				import_methods: {replace_method: {path: %[1]s, %[3]s}}`, dataset, every, settings)
		}
		w.job("vendor-sftp", rule("price_list", "2d", "id_keys: [sku], max_rejects: 2"))
		w.job("erp", rule("suppliers", "26h", "id_keys: [supplier_id]"), rule("purchase_orders", "26h", "id_keys: [order_id]"), rule("gl_codes", "7d", "id_keys: [account]"))
		prices := priceList{random: rand.New(rand.NewPCG(1, 2)), cents: make([]int, 9400)}
		for day := range days {
			time.Sleep(time.Until(time.Date(2026, 2, 19+day, 6, 0, 0, 0, time.UTC)))
			date := time.Now().UTC().Format(time.DateOnly)
			w.deliver("vendor-sftp", "price_list/prices-"+date+".csv", prices.next(date, map[int]int{8: 5, 14: 1, days - 1: 3}[day]))
			w.deliver("erp", "suppliers/suppliers-"+date+".csv", csv("supplier_id,country,payment_days,active", 412+day*3/2, func(i int) string {
				return fmt.Sprintf("S-%05d,%s,%d,%t", i, []string{"DE", "CZ", "FR", "NL"}[i%4], 15*(1+i%4), (i+day)%97 != 0)
			}))
			if day%6 == 0 && day < 13 {
				w.deliver("erp", "gl_codes/gl-"+date+".csv", csv("account,kind", 184+day/3, func(i int) string {
					return fmt.Sprintf("%d,%s", 4000+10*i, []string{"revenue", "expense"}[i%2])
				}))
			}
			w.deliver("erp", "purchase_orders/orders-"+date+".csv", csv("order_id,amount", 2300+day*41, func(i int) string {
				return fmt.Sprintf("PO-%06d,%d.50", i, 90+i*37%4000)
			}))
		}
		w.job("treasury", rule("fx_rates", "3d", "id_keys: [currency]"))
		w.connectFault = errors.New("connect to sftp.example.com:22: connection refused")
		for range 3 {
			time.Sleep(time.Hour)
			if _, err := w.Pass(t.Context(), "treasury"); err == nil {
				t.Fatal("the pass did not fail")
			}
		}
		now := time.Now().Add(12 * time.Minute)
		withValues = w.html(now)
		w.hideValues = true
		plain = w.html(now)
	})
	return plain, withValues
}

// priceList changes a little each day: some prices move, the oldest articles go and new ones come.
type priceList struct {
	random  *rand.Rand
	dropped int
	cents   []int
}

func (p *priceList) next(date string, badRows int) string {
	p.dropped += p.random.IntN(30)
	p.cents = append(p.cents, make([]int, p.random.IntN(70))...)
	for range 40 + p.random.IntN(160) {
		p.cents[p.random.IntN(len(p.cents))] = 0
	}
	header := fmt.Sprintf("Valid from:,%s\nCurrency:,EUR\n\nsku,description,unit_price,pack_size", date)
	return csv(header, len(p.cents)-p.dropped, func(row int) string {
		i := p.dropped + row
		if p.cents[i] == 0 {
			p.cents[i] = 20 + int(p.random.ExpFloat64()*1800)
		}
		price := fmt.Sprintf("%d.%02d", p.cents[i]/100, p.cents[i]%100)
		if row%1207 == 311 && row/1207 < badRows {
			price = []string{"on request", "12,40 EUR", "#REF!"}[row/1207%3]
		}
		article := []string{"Hex bolt", "Washer", "Lock nut", "Rivet", "Anchor"}[i%5]
		return fmt.Sprintf("A-%05d,%s M%d,%s,%d", i, article, 4+2*(i%7), price, []int{10, 50, 100}[i%3])
	})
}

const (
	hostileMarkup = `</bdi></svg><script>document.title='run'</script><img src=/image><link rel=stylesheet href=/style>`
	hostileName   = "-it's <i>$(x)\u202e\x1b"
)

// hostilePage has markup, hidden characters and long words in names, properties, cells and causes.
func hostilePage(t *testing.T) string {
	w := newWorld(t)
	long := strings.Repeat("W", 300)
	header := fmt.Sprintf("<b>Note:,%s\n%s:,%[2]s\n\nid,<u>amount,%[2]s", hostileMarkup, long)
	for _, dataset := range []string{hostileName, long[:200]} {
		w.load(dataset, csv(header, 3, func(i int) string { return fmt.Sprintf("k%d,%[1]d,%s", i, hostileMarkup) }), "id_keys=[id]")
		w.load(dataset, csv(header, 3, func(i int) string {
			return fmt.Sprintf("k%d,%s,%s", i, []string{hostileMarkup, "pay\u202e001\x1b[2J", long}[i], long)
		}))
	}
	w.jobs["broken"] = []byte(`{"` + hostileMarkup + `": 1}`)
	return w.html(time.Now())
}
