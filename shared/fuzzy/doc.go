// Package fuzzy finds the records whose names are most like a query's, and says whether one stands out.
//
// A [Builder] writes documents to an immutable segment, and [Open] uses its bytes in place. An [Index] searches one or
// more segments, such as a large base and a small delta, with their word counts added up. Segments and indexes are
// safe for concurrent use. A [Query] is not, and is cheap to make.
//
//	query := index.Query(values)
//	hits := query.Search(fuzzy.Search{Limit: 5})
//	score := query.Score(currentValues) // of each hit's record
//	result, count := fuzzy.DefaultThresholds().Decide(scores)
//
// A document, a query and a record are each a list of values, one for each column, in the same order. The first
// column is needed: without a word in it the score is 0. The others count where both sides have a word.
//
// A score, from 0 to 1, depends only on the query, the record and the index's word counts. So Score gives an
// unchanged record the same score as Search did, and also works on records that the index does not hold.
//
// The files follow a value's path:
//
//	words.go, lexicon.go       split a value into words, and know legal forms, abbreviations and numbers
//	builder.go, segment.go     write and read a segment, whose parts are in column.go, near.go and packed.go
//	query.go                   reads a query: aside.go finds the words around the name, and mend.go its spacing and slips
//	search.go                  chooses the few documents worth scoring, with terms.go, estimate.go and candidates.go
//	align.go                   pairs a query's words with a record's, with similarity.go and abbreviation.go
//	score.go, difference.go    turn the pairs into a score, by the weights of index.go
//	decide.go                  turns scores into an answer
package fuzzy
