package e2e

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xuri/excelize/v2"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

type script = testscript.TestScript

// commands are what a script can say. Only sluice can be negated.
func (s *scriptRun) commands() map[string]func(*script, bool, []string) {
	commands := map[string]func(*script, bool, []string){"sluice": sluice}
	for name, run := range map[string]func(*script, []string){
		"example": s.example, "feed": s.feed, "deliver": s.deliver, "pass": s.pass, "files": s.files, "calls": s.calls,
		"table": s.makeTable, "item": s.putItem, "interleave": s.interleave, "items": s.items, "workbook": makeWorkbook, "prints": prints,
	} {
		commands[name] = func(ts *script, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts, args)
		}
	}
	return commands
}

func sluice(ts *script, negated bool, args []string) {
	err := ts.Exec("sluice", args...)
	if (err != nil) != negated {
		ts.Fatalf("the command ended with: %v", err)
	}
}

// prints LINE... checks all of the last command's output.
func prints(ts *script, lines []string) {
	got := strings.TrimSuffix(ts.ReadFile("stdout"), "\n")
	want := strings.Join(lines, "\n")
	if got != want {
		ts.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func printLines(ts *script, lines []string) {
	out := ts.Stdout() // asking for it clears the last command's
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
}

func write(ts *script, name, text string) {
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o600))
}

// example NAME copies the example's job and its files here, with the test's server or bucket in the job.
// The server's password is put in secrets.json, as a user would.
func (s *scriptRun) example(ts *script, args []string) {
	folder := "examples/" + args[0]
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(root+folder+"/files")))
	text := projectFile(folder + "/job.json")
	shipped := must(job.Parse(args[0], []byte(text))).Credentials
	if shipped.Type == job.S3 {
		s.bucket = map[string]string{"example-inbox": s.inbox, "example-documents": s.source}[shipped.Bucket]
		write(ts, "job.json", strings.Replace(text, shipped.Bucket, s.bucket, 1))
		return
	}
	s.server = sftptest.Start(s.t, sftptest.Account(shipped.Username))
	address := fmt.Sprintf(`%q, "port": %d`, s.server.Credentials.Host, s.server.Credentials.Port)
	write(ts, "job.json", strings.Replace(text, strconv.Quote(shipped.Host), address, 1))
	write(ts, "secrets.json", strings.Replace(projectFile(folder+"/secrets.json"), job.Mask, s.server.Secrets.Password, 1))
	s.watchForSecrets(s.server.Secrets.Password)
}

// feed RULE [SETTING...] stores the job "feed", with one rule for the inbox.
func (s *scriptRun) feed(ts *script, args []string) {
	write(ts, "feed.json", s.inboxJob(args[0], args[1:]...))
	sluice(ts, false, []string{"job", "put", "feed.json"})
}

// deliver PATH... sends files, or all those in folders, to the same paths in the job's storage, in order.
func (s *scriptRun) deliver(ts *script, paths []string) {
	for _, path := range paths {
		for _, name := range filesUnder(ts.MkAbs("."), path) {
			s.delivered++
			switch {
			case s.server != nil:
				putOnServer(s.t, s.server, name, ts.ReadFile(name), time.Hour-time.Duration(s.delivered)*time.Minute)
			case s.bucket == s.inbox:
				s.events = append(s.events, s.put(name, ts.ReadFile(name)))
			default:
				s.putIn(s.bucket, name, ts.ReadFile(name))
			}
		}
	}
}

func filesUnder(base, path string) (names []string) {
	must(0, fs.WalkDir(os.DirFS(base), path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// files prints the files in the job's storage.
func (s *scriptRun) files(ts *script, _ []string) {
	if s.server != nil {
		printLines(ts, filesUnder(s.server.Root, "."))
	} else {
		printLines(ts, s.keysIn(s.bucket))
	}
}

// pass [JOB] makes a pass of the job, by default "feed", and prints its runs by dataset. Their errors and warnings go to stderr.
// In the functions, the events of any new uploads make it, and otherwise a poll.
func (s *scriptRun) pass(ts *script, args []string) {
	name := "feed"
	if len(args) > 0 {
		name = args[0]
	}
	var runs []ledger.Summary
	switch {
	case s.mode != inFunctions:
		err := ts.Exec("sluice", "run", name, "--json")
		runs = printedRuns([]byte(ts.ReadFile("stdout")))
		wantsFailure := slices.ContainsFunc(runs, func(run ledger.Summary) bool { return run.Error != "" || run.Rejected > 0 })
		if wantsFailure != (err != nil) {
			ts.Fatalf("the command ended with: %v", err)
		}
	case len(s.events) == 0:
		runs = s.answer("poll", pollEvent(name)).Runs
	default:
		for _, event := range s.events {
			runs = append(runs, s.answer("upload", event).Runs...)
		}
		s.events = nil
	}
	slices.SortStableFunc(runs, func(a, b ledger.Summary) int { return cmp.Compare(a.Dataset, b.Dataset) })
	lines := outcomes(runs)
	for i, run := range runs {
		lines[i] = run.Dataset + ": " + lines[i]
		if run.Skipped+run.Rejected > 0 {
			lines[i] += fmt.Sprintf(", %d skipped, %d rejected", run.Skipped, run.Rejected)
		}
		fmt.Fprintln(ts.Stderr(), run.Error, strings.Join(run.Warnings, "\n"))
	}
	printLines(ts, lines)
}

// calls OPERATION prints the keys in the inbox that the operation has been called on, each time.
func (s *scriptRun) calls(ts *script, args []string) {
	var keys []string
	for _, call := range s.aws.Calls() {
		key, ours := strings.CutPrefix(call.Resource, s.inbox+"/")
		if ours && call.Operation == args[0] {
			keys = append(keys, key)
		}
	}
	printLines(ts, slices.Sorted(slices.Values(keys)))
}

// table makes the user's table, with the number key vendorId and an index on the number rank.
func (s *scriptRun) makeTable(*script, []string) {
	s.aws.CreateTable(s.t, store.TableInfo{
		Name: ownTable, Key: []store.Attribute{{Name: "vendorId", Kind: record.Number}}, IndexKeys: []store.Attribute{{Name: "rank", Kind: record.Number}},
	})
}

// item 'NAME:VALUE ...' writes an item as the table's own application does. A number has "#" before it.
func (s *scriptRun) putItem(_ *script, args []string) {
	attributes := item{}
	for pair := range strings.FieldsSeq(args[0]) {
		name, value, _ := strings.Cut(pair, ":")
		number, ok := strings.CutPrefix(value, "#")
		if ok {
			attributes[name] = &types.AttributeValueMemberN{Value: number}
		} else {
			attributes[name] = &types.AttributeValueMemberS{Value: value}
		}
	}
	must(dynamodb.NewFromConfig(s.aws.Config).PutItem(s.t.Context(), &dynamodb.PutItemInput{TableName: new(ownTable), Item: attributes}))
}

// interleave ITEM... writes the items between Sluice's next plan and its first write to the user's table.
func (s *scriptRun) interleave(ts *script, items []string) {
	once := sync.OnceFunc(func() {
		for i := range items {
			s.putItem(ts, items[i:])
		}
	})
	s.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Resource == ownTable && call.AccessKey != awstest.AccessKey && slices.Contains([]string{"PutItem", "UpdateItem", "DeleteItem"}, call.Operation) {
			once()
		}
		next.ServeHTTP(w, r)
	})
}

// items prints the user's table, in the notation of item.
func (s *scriptRun) items(ts *script, _ []string) {
	var lines []string
	for found := range s.scan(s.aws.Config, ownTable) {
		key := found["vendorId"]
		delete(found, "vendorId")
		lines = append(lines, "vendorId:"+key+" "+strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(found), "map["), "]"))
	}
	printLines(ts, slices.Sorted(slices.Values(lines)))
}

// workbook FILE SHEET... makes a workbook of the files SHEET.sheet, whose cells are parted by commas. The last sheet is the active one.
func makeWorkbook(ts *script, args []string) {
	book := excelize.NewFile()
	for _, sheet := range args[1:] {
		book.SetActiveSheet(must(book.NewSheet(sheet)))
		for i, line := range strings.Split(ts.ReadFile(sheet+".sheet"), "\n") {
			for j, text := range strings.Split(line, ",") {
				ts.Check(book.SetCellDefault(sheet, must(excelize.CoordinatesToCellName(j+1, i+1)), text))
			}
		}
	}
	ts.Check(book.DeleteSheet("Sheet1"))
	ts.Check(book.SetDocProps(&excelize.DocProperties{Title: "Plan"}))
	ts.Check(book.SetCustomProps(excelize.CustomProperty{Name: "Department", Value: "Finance"}))
	ts.Check(book.SaveAs(ts.MkAbs(args[0])))
}
