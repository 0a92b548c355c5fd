//go:build linux

// Command baseline is what the benchmark compares Sluice with, and measures it by.
//
//	baseline load FILE TABLE    the plain loader: encoding/csv into BatchWriteItem, with nothing checked
//	baseline rows FILE          excelize's row iterator, with raw values
//	baseline peak FILE COMMAND… runs the command, and writes its peak memory in KB to the file
//
// Like Lambda, peak holds the command to AWS_LAMBDA_FUNCTION_MEMORY_SIZE megabytes, if that is set.
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/xuri/excelize/v2"
)

func main() {
	var err error
	arguments := os.Args[2:]
	switch os.Args[1] {
	case "load":
		err = load(arguments[0], arguments[1])
	case "rows":
		err = iterate(arguments[0])
	case "peak":
		err = peak(arguments[0], arguments[1:])
	}
	if err != nil {
		log.Fatal(err)
	}
}

const workers = 64

func load(path, table string) error {
	var group sync.WaitGroup
	ctx := context.Background()
	connections := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = workers })
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(connections))
	if err != nil {
		return err
	}
	client := dynamodb.NewFromConfig(settings, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	reader := csv.NewReader(file)
	header, err := reader.Read()
	batches := make(chan [][]string, workers)
	for range workers {
		group.Go(func() {
			for rows := range batches {
				if err := write(ctx, client, table, header, rows); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	for err == nil {
		var rows [][]string
		for len(rows) < 25 && err == nil {
			var row []string
			row, err = reader.Read()
			if err == nil {
				rows = append(rows, row)
			}
		}
		batches <- rows
	}
	close(batches)
	if errors.Is(err, io.EOF) {
		group.Wait()
		return nil
	}
	return err
}

func write(ctx context.Context, client *dynamodb.Client, table string, header []string, rows [][]string) error {
	requests := make([]types.WriteRequest, len(rows))
	for i, row := range rows {
		item := make(map[string]types.AttributeValue, len(row))
		for column, value := range row {
			item[header[column]] = &types.AttributeValueMemberS{Value: value}
		}
		requests[i].PutRequest = &types.PutRequest{Item: item}
	}
	for pause := 50 * time.Millisecond; len(requests) > 0; pause = min(2*pause, time.Second) {
		out, err := client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{table: requests}})
		if err == nil {
			requests = out.UnprocessedItems[table]
		} else if !errors.As(err, new(*types.ProvisionedThroughputExceededException)) {
			return err
		}
		if len(requests) > 0 {
			time.Sleep(rand.N(pause))
		}
	}
	return nil
}

func iterate(path string) error {
	book, err := excelize.OpenFile(path)
	if err != nil {
		return err
	}
	defer book.Close()
	rows, err := book.Rows(book.GetSheetName(0))
	cells := 0
	for err == nil && rows.Next() {
		var row []string
		row, err = rows.Columns(excelize.Options{RawCellValue: true})
		cells += len(row)
	}
	fmt.Println(cells)
	return err
}

// peak stands between the benchmark and the command, because a child's peak starts at its parent's.
func peak(report string, command []string) error {
	megabytes, err := strconv.ParseUint(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 32)
	if err == nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: megabytes << 20, Max: megabytes << 20}); err != nil {
			return err
		}
	}
	child := exec.Command(command[0], command[1:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	failure := child.Run()
	if child.ProcessState == nil {
		return failure
	}
	return errors.Join(failure, os.WriteFile(report, fmt.Append(nil, child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss), 0o600))
}
