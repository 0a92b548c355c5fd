// Package simulation tests the importer's promises under faults. It has only tests.
//
// A seed makes one history on a virtual clock: files arrive, jobs are edited, functions and commands run side by side,
// and any call to the ledger, blobs, tables, source or state machine may fail, hang, lose its answer or kill its caller.
// Senders have wrong clocks and send broken sets, and people approve and reject what is held. Each commit, write and
// result action is checked against a model as it lands, and so are the answers of match and find
// between them. Then the faults stop, and the schedule and the people who read `sluice datasets` must finish all that is left.
//
//	go test ./internal/simulation                               # seeds 1 to 1,000
//	go test ./internal/simulation -histories 50000 -timeout 0   # more
//	go test ./internal/simulation -feed ready-file              # all with one kind of feed
//	go test ./internal/simulation -run Histories -seed 417 -v   # one, with every call that it made
//
// To extend it, add to one of these:
//
//	feedKinds        a kind of file, with its datasets and rules     feeds_test.go
//	wrongClocks      a way to date a file                            clocks_test.go
//	commands         something that a person does                    commands_test.go
//	jobEdits         a change to a job                               edits_test.go
//	dataset.predict  what a file must do to a dataset                model_test.go
//	fileChecks       a check on each file that a run commits         check_files_test.go
//	finalChecks      a check on each dataset when all is done        check_final_test.go
//	requiredEvents   a case that some history must reach             events_test.go
package simulation
