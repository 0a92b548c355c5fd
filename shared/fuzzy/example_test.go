package fuzzy_test

import (
	"bytes"
	"fmt"
	"log"

	"sluice/shared/fuzzy"
)

func Example() {
	suppliers := []string{"Möller Kältetechnik GmbH", "Möller Transporte GmbH", "Harbour Lane Bakery Ltd"}
	builder := fuzzy.NewBuilder(1, 0)
	for _, name := range suppliers {
		builder.Add([]string{name}, "")
	}
	var file bytes.Buffer
	if _, err := builder.WriteTo(&file); err != nil {
		log.Fatal(err)
	}

	segment, err := fuzzy.Open(file.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	index, err := fuzzy.NewIndex([]float64{1}, segment)
	if err != nil {
		log.Fatal(err)
	}

	hits := index.Query([]string{"MOELLER KAELTE-TECHNIK"}).Search(fuzzy.Search{Limit: 5})
	var scores []float64
	for _, hit := range hits {
		scores = append(scores, hit.Score)
	}
	result, _ := fuzzy.DefaultThresholds().Decide(scores)
	fmt.Println(result, suppliers[hits[0].Document])
	// Output: one Möller Kältetechnik GmbH
}
